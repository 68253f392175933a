// A bundle is the eight features that one invocation handles together. They lie 32 apart, so that
// 32 neighbouring invocations read 256 neighbouring features, each load coalesced.
#ifndef BUNDLE_GLSL
#define BUNDLE_GLSL
#include "dispatch.glsl"

const uint BUNDLE = 8u;
#ifdef IN_ORDER // its value is the size of the subgroups that rank the features
const uint BUNDLE_STRIDE = IN_ORDER;
#else
const uint BUNDLE_STRIDE = 32u;
#endif

uint feature_in(uint bundle, uint member) {
    uint lane = bundle % BUNDLE_STRIDE;
    return (bundle - lane) * BUNDLE + lane + member * BUNDLE_STRIDE;
}

// Real data comes in runs. Counting a bundle of one key with one atomic keeps such data from
// queueing on one counter.
bool all_alike(uint keys[BUNDLE]) {
    uint difference = 0u;
    [[unroll]] for (uint i = 1u; i < BUNDLE; i++)
        difference |= keys[i] ^ keys[0];
    return difference == 0u;
}

// A run is one block's features of one key, as one word: its first slot in the grouped block, above
// its length.
const uint SLOT_SHIFT = 16u, BELOW_SLOT = (1u << SLOT_SHIFT) - 1u;

#ifdef ID_BITS
// A bundle's tile ids, as the count pass saves them so that the scatter need not read the points.
#if ID_BITS == 8
#define IdVector uvec2
#else
#define IdVector uvec4
#endif
const uint IDS_PER_WORD = 32u / ID_BITS;
const uint ID_VECTORS = ID_BITS == 32 ? 2u : 1u;

struct Ids {
    IdVector vectors[ID_VECTORS];
};

Ids pack_ids(uint tiles[BUNDLE]) {
    Ids ids;
    [[unroll]] for (uint i = 0u; i < ID_VECTORS; i++)
        ids.vectors[i] = IdVector(0u);
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        uint word = i / IDS_PER_WORD;
        ids.vectors[word / 4u][word % 4u] |= tiles[i] << (i % IDS_PER_WORD * ID_BITS);
    }
    return ids;
}

uint unpack_id(Ids ids, uint member) {
    uint word = member / IDS_PER_WORD;
    uint shift = member % IDS_PER_WORD * ID_BITS;
    return ids.vectors[word / 4u][word % 4u] >> shift & ~0u >> (32 - ID_BITS);
}
#endif

#endif
