/* Bins that have passed a scene's full check. Later outputs nearly always hold the same lists, and
 * showing that is quicker, as it looks up no feature. Thread-safe. */
#pragma once

#include "problem/binning.h"

typedef struct KnownBins KnownBins;

/* For indices below `n`, and a `binned` of `room` slots. */
KnownBins *known_create(Arena *arena, uint32_t n, uint32_t tiles, uint64_t room);

/* True only if `bins` has the starts and counts of known bins, and in each tile the same features:
 * in the same order, which was checked, if it is ordered. False says nothing. */
bool known_match(KnownBins *known, const Bins *bins);

/* Keeps the first ordered bins, and the first others. Returns true. */
bool known_learn(KnownBins *known, const Bins *bins);
