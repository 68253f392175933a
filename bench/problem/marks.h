/* Counts the distinct indices that the slices of a parallel loop come across. Each slice has its
 * own bits, since cores that wrote all over one array would keep taking its lines from each other.
 */
#pragma once

#include "base/arena.h"
#include "platform/thread.h"

/* Starts as {.n = n}, for indices below n. */
typedef struct {
    uint32_t n;
    uint64_t *bits[MOST_SLICES];
} Marks;

/* Call it once in each slice. NULL where memory runs out. */
uint64_t *marks_for(Marks *marks, Slice slice);

static inline void marks_set(uint64_t *bits, uint32_t index) {
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

/* Clears a mark, and says whether it was set. */
static inline bool marks_take(uint64_t *bits, uint32_t index) {
    uint64_t word = bits[index / 64], bit = UINT64_C(1) << index % 64;
    bits[index / 64] = word & ~bit;
    return word & bit;
}

/* Also frees the bits. */
uint64_t marks_count(Marks *marks);
