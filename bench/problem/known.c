#include "problem/known.h"

#include "problem/marks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Past this, the memory is worth more than the time. */
#define MOST_KEPT_SLOTS (32 * MIB)

typedef struct {
    atomic_bool is_taken, is_ready;
    uint32_t *words; /* starts, counts and binned; NULL where none are to be kept */
} Kept;

struct KnownBins {
    uint32_t n, tiles;
    uint64_t room;
    Kept kept[2]; /* by `ordered` */
};

KnownBins *known_create(Arena *arena, uint32_t n, uint32_t tiles, uint64_t room) {
    KnownBins *known = arena_allocate(arena, 1, sizeof *known);
    *known = (KnownBins){n, tiles, .room = room};
    for (size_t i = 0; i < COUNT_OF(known->kept) && room <= MOST_KEPT_SLOTS; i++)
        known->kept[i].words =
            arena_allocate_data(arena, 2 * (uint64_t)tiles + room, sizeof(uint32_t), &(Error){0});
    return known;
}

static uint64_t total_of(const KnownBins *known, const Bins *bins) {
    return (uint64_t)bins->starts[known->tiles - 1] + bins->counts[known->tiles - 1];
}

bool known_learn(KnownBins *known, const Bins *bins) {
    Kept *kept = &known->kept[bins->ordered];
    uint64_t tiles = known->tiles, total = total_of(known, bins);
    if (!kept->words || total > known->room || atomic_exchange(&kept->is_taken, true))
        return true;
    memcpy(kept->words, bins->starts, tiles * sizeof *kept->words);
    memcpy(kept->words + tiles, bins->counts, tiles * sizeof *kept->words);
    parallel_copy(kept->words + 2 * tiles, bins->binned, total * sizeof *kept->words);
    kept->is_ready = true;
    return true;
}

typedef struct {
    const KnownBins *known;
    const Bins *bins;
    const uint32_t *right;
    atomic_bool differs;
} Matching;

/* The right list has no feature twice. So a list of its length that holds them all is the same.
 * That leaves `marks` clear. */
static bool is_same_set(const uint32_t *list, const uint32_t *right, uint32_t count, uint32_t n,
                        uint64_t *marks) {
    for (uint32_t i = 0; i < count; i++) {
        if (list[i] >= n)
            return false;
        marks_set(marks, list[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!marks_take(marks, right[i]))
            return false;
    return true;
}

/* A slice has the tiles whose first slot it holds. */
static void match_tiles(void *context, Slice slice) {
    Matching *matching = context;
    const Bins *bins = matching->bins;
    uint32_t n = matching->known->n, tiles = matching->known->tiles;
    uint64_t *marks = allocate_data(divide_up(n, 64), sizeof *marks, &(Error){0});
    bool same = marks != NULL;
    for (uint32_t tile = binning_tile_holding(bins, tiles, slice.begin);
         same && tile < tiles && bins->starts[tile] < slice.end; tile++) {
        uint32_t start = bins->starts[tile];
        same = start < slice.begin || is_same_set(bins->binned + start, matching->right + start,
                                                  bins->counts[tile], n, marks);
    }
    if (!same)
        matching->differs = true;
    free(marks);
}

bool known_match(KnownBins *known, const Bins *bins) {
    const Kept *kept = &known->kept[bins->ordered];
    uint64_t tiles = known->tiles, word = sizeof *kept->words;
    if (!kept->is_ready || memcmp(kept->words, bins->starts, tiles * word) != 0 ||
        memcmp(kept->words + tiles, bins->counts, tiles * word) != 0)
        return false;
    Matching matching = {known, bins, .right = kept->words + 2 * tiles};
    if (bins->ordered)
        return parallel_equal(matching.right, bins->binned, total_of(known, bins) * word);
    parallel_for(total_of(known, bins), match_tiles, &matching);
    return !matching.differs;
}
