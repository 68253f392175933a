// A workgroup takes one long share of the input, in rounds of ITEMS features an invocation.
#ifndef ROUNDS_GLSL
#define ROUNDS_GLSL
#include "density/points.glsl"

const uint ROUND = WORKGROUP * ITEMS;
const uint LANES = 32u; // neighbouring invocations, which read neighbouring features

struct Share {
    uint begin, end;
};

// One of `shares` even parts, of at least a round. It may be empty.
Share share_of(uint number, uint shares) {
    const uint GRAIN = LANES * ITEMS;
    uint n = feature_count(), size = max(DIVIDE_UP(DIVIDE_UP(n, shares), GRAIN) * GRAIN, ROUND);
    uint begin = number < shares ? min(number * size, n) : n;
    return Share(begin, min(begin + size, n));
}

uint place_in_round(uint item) {
    uint lane = gl_LocalInvocationIndex % LANES;
    return (gl_LocalInvocationIndex - lane) * ITEMS + (item / STREAK * LANES + lane) * STREAK +
           item % STREAK;
}

// What this invocation has to add in the current round. An amount of 0 needs no atomic.
uint tiles[ITEMS], amounts[ITEMS];

// Places past the end repeat the last point, so that no load needs a branch.
void load_round(uint first, uint end) {
    vec2 loaded[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint feature = min(first + place_in_round(i), end - 1u);
        loaded[i] = points[feature];
        amounts[i] = WEIGHT_OF(feature);
    }
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        tiles[i] = tile_of(loaded[i]);
        amounts[i] = first + place_in_round(i) < end ? amounts[i] : 0u;
    }

#if MERGE
    // Lines and scans come in runs of one tile, whose atomics would queue on one counter.
    [[unroll]] for (uint i = 1u; i < ITEMS; i++) {
        bool continues = tiles[i] == tiles[i - 1u];
        amounts[i] += continues ? amounts[i - 1u] : 0u;
        amounts[i - 1u] = continues ? 0u : amounts[i - 1u];
    }
#endif
}

#endif
