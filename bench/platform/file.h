/* Files and folders. Failures to read or create are ERROR_USAGE, failures to write ERROR_FAILED;
 * all name the path. Thread-safe. */
#pragma once

#include "base/texts.h"

const char *path_folder(Arena *arena, const char *path);
const char *path_name(const char *path);
/* Resolves links. A path that does not exist comes back unchanged. */
const char *path_absolute(Arena *arena, const char *path);

bool file_exists(const char *path);
bool folder_exists(const char *path);

/* The whole file, followed by a NUL that `size`, which may be NULL, does not count. */
char *file_read(Arena *arena, const char *path, uint64_t most, size_t *size, Error *err);
/* Readers see the old content or the new, never part of either. */
bool file_replace(const char *path, const void *bytes, size_t size, Error *err);
bool file_replace_json(const char *path, const json_t *value, Error *err);
/* Appends everything or nothing. */
bool file_append(const char *path, const void *bytes, size_t size, Error *err);

typedef struct {
    const void *bytes;
    uint64_t size;
} Mapping;

bool file_map(const char *path, Mapping *mapping, Error *err);
void file_unmap(Mapping *mapping);

/* Creates missing parents too. */
bool folder_create(const char *path, Error *err);
/* Sorted names, without hidden ones; empty where the folder cannot be read. */
Texts folder_list(Arena *arena, const char *path);
/* Removes a folder of plain files. */
void folder_remove(const char *path);

/* Keeps other processes out of a folder until folder_unlock, or until this process ends. */
typedef struct FolderLock FolderLock;
FolderLock *folder_lock(const char *path, Error *err);
void folder_unlock(FolderLock **lock);
