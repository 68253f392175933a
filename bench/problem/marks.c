#include "problem/marks.h"

#include <stdatomic.h>
#include <stdlib.h>

uint64_t *marks_for(Marks *marks, Slice slice) {
    Error unused;
    return marks->bits[slice.index] =
               allocate_data(divide_up(marks->n, 64), sizeof(uint64_t), &unused);
}

typedef struct {
    uint64_t *bits[MOST_SLICES];
    unsigned count;
    atomic_uint_least64_t total;
} Union;

static void count_union(void *context, Slice indices) {
    Union *all = context;
    uint64_t total = 0;
    for (uint64_t i = divide_up(indices.begin, 64); i < divide_up(indices.end, 64); i++) {
        uint64_t word = 0;
        for (unsigned k = 0; k < all->count; k++)
            word |= all->bits[k][i];
        total += (uint64_t)__builtin_popcountll(word);
    }
    all->total += total;
}

uint64_t marks_count(Marks *marks) {
    Union all = {0};
    for (unsigned slice = 0; slice < MOST_SLICES; slice++)
        if (marks->bits[slice])
            all.bits[all.count++] = marks->bits[slice];
    parallel_for(marks->n, count_union, &all);
    for (unsigned k = 0; k < all.count; k++)
        free(all.bits[k]);
    return all.total;
}
