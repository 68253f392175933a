#include "base/list.h"

#include <string.h>

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    enum { FIRST_CAPACITY = 8 };
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * count, FIRST_CAPACITY);
    void *grown = arena_allocate(arena, *capacity, size);
    return count ? memcpy(grown, items, count * size) : grown;
}
