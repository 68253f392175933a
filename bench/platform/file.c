#include "platform/file.h"

#include "base/json.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct FolderLock {
    Arena arena;
    const char *path;
    int descriptor;
};

const char *path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_format(arena, "%.*s", (int)MAX(slash - path, 1), path) : ".";
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_absolute(Arena *arena, const char *path) {
    const char *resolved = arena_adopt(arena, realpath(path, NULL));
    return resolved ? resolved : path;
}

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool folder_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_map(const char *path, Mapping *mapping, Error *err) {
    struct stat status = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *problem = NULL;
    *mapping = (Mapping){.bytes = ""};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        problem = strerror(errno);
    } else if (!S_ISREG(status.st_mode)) {
        problem = "not a plain file";
    } else if (status.st_size > 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (bytes == MAP_FAILED)
            problem = strerror(errno);
        else
            *mapping = (Mapping){bytes, (uint64_t)status.st_size};
    }
    if (descriptor >= 0)
        close(descriptor);
    return !problem || FAIL(err, ERROR_USAGE, "cannot read %s: %s", path, problem);
}

void file_unmap(Mapping *mapping) {
    if (mapping->size)
        munmap((void *)mapping->bytes, mapping->size);
    *mapping = (Mapping){0};
}

char *file_read(Arena *arena, const char *path, uint64_t most, size_t *size, Error *err) {
    Mapping mapping;
    if (!file_map(path, &mapping, err))
        return NULL;
    char *bytes = NULL;
    if (mapping.size > most) {
        error_set(err, ERROR_USAGE, "%s is past the limit of %" PRIu64 " bytes", path, most);
    } else {
        bytes = memcpy(arena_allocate(arena, mapping.size + 1, 1), mapping.bytes, mapping.size);
        if (size)
            *size = mapping.size;
    }
    file_unmap(&mapping);
    return bytes;
}

bool file_append(const char *path, const void *bytes, size_t size, Error *err) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return FAIL(err, ERROR_FAILED, "cannot write %s: %s", path, strerror(errno));
    off_t before = lseek(descriptor, 0, SEEK_END);
    int problem = 0;
    for (size_t done = 0; !problem && done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            problem = errno;
    }
    if (problem && ftruncate(descriptor, before) != 0)
        note("%s ends in an unfinished line", path);
    if (close(descriptor) != 0 && !problem)
        problem = errno;
    return !problem || FAIL(err, ERROR_FAILED, "cannot write %s: %s", path, strerror(problem));
}

bool file_replace(const char *path, const void *bytes, size_t size, Error *err) {
    static atomic_uint serial;
    Arena arena = {0};
    const char *draft = arena_format(&arena, "%s/.%s.%ld.%u", path_folder(&arena, path),
                                     path_name(path), (long)getpid(), serial++);
    unlink(draft);
    bool ok = file_append(draft, bytes, size, err) &&
              (rename(draft, path) == 0 ||
               FAIL(err, ERROR_FAILED, "cannot write %s: %s", path, strerror(errno)));
    if (!ok)
        unlink(draft);
    arena_free(&arena);
    return ok;
}

bool file_replace_json(const char *path, const json_t *value, Error *err) {
    Arena arena = {0};
    const char *body =
        arena_adopt(&arena, json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15)));
    const char *text = arena_format(&arena, "%s\n", body);
    bool ok = file_replace(path, text, strlen(text), err);
    arena_free(&arena);
    return ok;
}

bool folder_create(const char *path, Error *err) {
    if (folder_exists(path))
        return true;
    Arena arena = {0};
    const char *parent = path_folder(&arena, path);
    bool ok = strcmp(parent, path) == 0 || folder_create(parent, err);
    arena_free(&arena);
    if (ok && mkdir(path, 0777) != 0 && !folder_exists(path))
        return FAIL(err, ERROR_USAGE, "cannot create the folder %s: %s", path, strerror(errno));
    return ok;
}

Texts folder_list(Arena *arena, const char *path) {
    Texts names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            LIST_ADD(arena, names, arena_format(arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

void folder_remove(const char *path) {
    Arena arena = {0};
    Texts names = folder_list(&arena, path);
    LIST_EACH(name, names)
        unlink(arena_format(&arena, "%s/%s", path, *name));
    rmdir(path);
    arena_free(&arena);
}

/* Returns 0, or why not, as an errno. */
static int take_lock(int descriptor) {
    /* Unlike flock, a record lock is not inherited by a child that outlives this process. */
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat status;
    if (fcntl(descriptor, F_SETLK, &whole) != 0 || fstat(descriptor, &status) != 0)
        return errno == EACCES ? EAGAIN : errno;
    return status.st_nlink ? 0 : EAGAIN; /* its last holder removed it after it was opened here */
}

FolderLock *folder_lock(const char *path, Error *err) {
    Arena arena = {0};
    const char *file = arena_format(&arena, "%s/.lock", path);
    int descriptor = open(file, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int problem = descriptor < 0 ? errno : take_lock(descriptor);
    if (problem) {
        error_set(err, ERROR_USAGE, "cannot write to %s: %s", path,
                  problem == EAGAIN ? "another run is using it" : strerror(problem));
        if (descriptor >= 0)
            close(descriptor);
        arena_free(&arena);
        return NULL;
    }
    FolderLock *lock = allocate(1, sizeof *lock);
    *lock = (FolderLock){arena, file, descriptor};
    return lock;
}

void folder_unlock(FolderLock **lock) {
    if (!*lock)
        return;
    unlink((*lock)->path);
    close((*lock)->descriptor);
    arena_free(&(*lock)->arena);
    free(*lock);
    *lock = NULL;
}
