#include "problem/marks.h"

#include <stdlib.h>

uint64_t *marks_for(Marks *marks, Slice slice) {
    Error unused;
    return marks->bits[slice.index] =
               allocate_data(divide_up(marks->n, 64), sizeof(uint64_t), &unused);
}

uint64_t marks_count(Marks *marks) {
    uint64_t words = divide_up(marks->n, 64), count = 0, *all = NULL;
    for (unsigned slice = 0; slice < MOST_SLICES; slice++) {
        uint64_t *bits = marks->bits[slice];
        for (uint64_t i = 0; all && bits && i < words; i++)
            all[i] |= bits[i];
        if (all)
            free(bits);
        else
            all = bits;
    }
    for (uint64_t i = 0; all && i < words; i++)
        count += (uint64_t)__builtin_popcountll(all[i]);
    free(all);
    return count;
}
