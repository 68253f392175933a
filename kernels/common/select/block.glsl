// A workgroup tests a block of features at a time, ITEMS of them to an invocation.
#ifndef SELECT_BLOCK_GLSL
#define SELECT_BLOCK_GLSL
#include "workgroup_scan.glsl"
#include "features.glsl"

const uint BLOCK = WORKGROUP * ITEMS;

// Neighbouring invocations take neighbouring features, so that each load is coalesced.
uint place_in_block(uint item) {
    return item * WORKGROUP + local_index();
}

// Where this invocation's items lie among `count`. Those past the end repeat the last, which lets
// them be loaded without a branch.
uint[ITEMS] item_places(uint start, uint count) {
    uint places[ITEMS];
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        places[item] = min(start + place_in_block(item), count - 1u);
    return places;
}

// A bit for each item that lies among `count` and survives. Every load is issued before the first
// test: it takes that many in flight to keep the memory busy.
uint test_items(uint places[ITEMS], uint start, uint count) {
    Feature features[ITEMS];
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        features[item] = load(places[item]);
    uint kept = 0u, doubts = 0u;
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        bool exists = start + place_in_block(item) < count;
        kept |= uint(both(exists, keeps(features[item]))) << item;
#ifdef HAS_DOUBTS
        doubts |= uint(both(exists, in_doubt(features[item]))) << item;
#endif
    }
#ifdef HAS_DOUBTS
    // Each invocation takes its own in turn, so that lanes do that rare work side by side.
    for (; doubts != 0u; doubts &= doubts - 1u) {
        uint item = uint(findLSB(doubts));
        kept |= uint(settle(start + place_in_block(item))) << item;
    }
#endif
    return kept;
}

bool has_bit(uint bits, uint bit) {
    return (bits & (1u << bit)) != 0u;
}

#endif
