#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define HUGE_PAGE (2 * MIB)
#define LARGE_BLOCK (2 * HUGE_PAGE)

struct ArenaEntry {
    struct ArenaEntry *next;
    void *block;
    json_t *value;
};

/* Left alone, glibc comes to keep blocks of up to 32 MiB in each thread's own heap. It must then
 * write their zeros, and seldom gives them back. */
void allocator_setup(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK);
#endif
}

/* On small pages, filling an input or checking an output is mostly faults and misses in the TLB. */
static void prefer_huge_pages(char *block, uint64_t bytes) {
#ifdef MADV_HUGEPAGE
    uint64_t skipped = -(uintptr_t)block % HUGE_PAGE;
    if (bytes >= LARGE_BLOCK)
        madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

void *allocate(size_t count, size_t size) {
    void *block = calloc(MAX(count, 1), size);
    if (!block) {
        note("out of memory");
        abort();
    }
    return block;
}

void *allocate_sparse(uint64_t count, size_t size, Error *err) {
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        error_set(err, ERROR_UNSUPPORTED, "out of host memory for %.0f MiB",
                  (double)count * (double)size / (double)MIB);
    return block;
}

void *allocate_data(uint64_t count, size_t size, Error *err) {
    void *block = allocate_sparse(count, size, err);
    if (block)
        prefer_huge_pages(block, count * size);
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
