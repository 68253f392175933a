#include "cache/cache.h"

#include "base/hash.h"
#include "platform/file.h"
#include "platform/system.h"

#include <inttypes.h>

#define LARGEST_ENTRY (64 * MIB)

static const char *entry_path(Arena *arena, const char *kind, uint64_t key) {
    const char *folder = system_cache_folder(arena);
    return folder ? arena_format(arena, "%s/%s/%016" PRIx64, folder, kind, key) : NULL;
}

const void *cache_load(Arena *arena, const char *kind, uint64_t key, size_t *size) {
    Error ignored;
    uint64_t checksum;
    const char *path = entry_path(arena, kind, key);
    const char *entry = path ? file_read(arena, path, LARGEST_ENTRY, size, &ignored) : NULL;
    if (!entry || *size < sizeof checksum)
        return NULL;
    memcpy(&checksum, entry, sizeof checksum);
    entry += sizeof checksum;
    *size -= sizeof checksum;
    return checksum == hash_bytes(key, entry, *size) ? entry : NULL;
}

void cache_store(const char *kind, uint64_t key, const void *bytes, size_t size) {
    Arena arena = {0};
    Error ignored;
    const char *path = entry_path(&arena, kind, key);
    if (path && folder_create(path_folder(&arena, path), &ignored)) {
        uint64_t checksum = hash_bytes(key, bytes, size);
        char *entry = arena_allocate(&arena, sizeof checksum + size, 1);
        memcpy(entry, &checksum, sizeof checksum);
        memcpy(entry + sizeof checksum, bytes, size);
        file_replace(path, entry, sizeof checksum + size, &ignored);
    }
    arena_free(&arena);
}
