/* Memory that is freed all at once. A zeroed Arena is empty. One thread uses an arena at a time.
 * Bookkeeping allocations abort when memory runs out; those that grow with the data report it. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

static inline uint64_t divide_up(uint64_t value, uint64_t step) {
    return (value + step - 1) / step;
}

typedef struct {
    struct ArenaEntry *entries;
} Arena;

/* Call it once, before any thread starts. */
void allocator_setup(void);

/* Zeroed heap memory, released with free(). */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* The same for arrays that grow with the data: NULL and ERROR_UNSUPPORTED when there is none. */
void *allocate_data(uint64_t count, size_t size, Error *err);
/* The same for those of which little may be written, and only that should take memory. */
void *allocate_sparse(uint64_t count, size_t size, Error *err);

void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_allocate_data(Arena *arena, uint64_t count, size_t size, Error *err);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));

/* The arena takes over a heap block, or a reference to a JSON value. Both pass NULL through. */
void *arena_adopt(Arena *arena, void *block);
json_t *arena_json(Arena *arena, json_t *value);

void arena_free(Arena *arena);
