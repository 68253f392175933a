#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct ArenaEntry {
    struct ArenaEntry *next;
    void *block;
    json_t *value;
};

void *allocate(size_t count, size_t size) {
    void *block = calloc(MAX(count, 1), size);
    if (!block) {
        note("out of memory");
        abort();
    }
    return block;
}

void *allocate_data(uint64_t count, size_t size, Error *err) {
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        error_set(err, ERROR_UNSUPPORTED, "out of host memory for %.0f MiB",
                  (double)count * (double)size / (double)MIB);
    return block;
}

static void keep(Arena *arena, void *block, json_t *value) {
    struct ArenaEntry *entry = allocate(1, sizeof *entry);
    entry->next = arena->entries;
    entry->block = block;
    entry->value = value;
    arena->entries = entry;
}

void *arena_adopt(Arena *arena, void *block) {
    keep(arena, block, NULL);
    return block;
}

json_t *arena_json(Arena *arena, json_t *value) {
    keep(arena, NULL, value);
    return value;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    return arena_adopt(arena, allocate(count, size));
}

void *arena_allocate_data(Arena *arena, uint64_t count, size_t size, Error *err) {
    return arena_adopt(arena, allocate_data(count, size, err));
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_allocate(arena, size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void arena_free(Arena *arena) {
    while (arena->entries) {
        struct ArenaEntry *entry = arena->entries;
        arena->entries = entry->next;
        free(entry->block);
        json_decref(entry->value);
        free(entry);
    }
}
