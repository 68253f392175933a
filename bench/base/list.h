/* Typed arrays that grow within an arena. A zeroed list is empty. A copy shares its items with the
 * original, so only one of the two may be added to. */
#pragma once

#include "base/arena.h"

#define LIST_OF(Type)           \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* Appends the value, which may be a compound literal. Pointers into the list go stale. */
#define LIST_ADD(arena, list, ...)                                                          \
    ((list).items =                                                                         \
         list_grow(arena, (list).items, (list).count, &(list).capacity, LIST_STRIDE(list)), \
     (void)((list).items[(list).count] = (__VA_ARGS__)), (void)(list).count++)

/* A loop in which `item` points to each item. */
#define LIST_EACH(item, list)                               \
    for (__typeof__((list).items + 0)(item) = (list).items; \
         (item) && (item) < (list).items + (list).count; (item)++)

#define LIST_STRIDE(list) sizeof(__typeof__(*(list).items))

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);
