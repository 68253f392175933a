#version 450
// Tests a block of features, and reserves room for its survivors with one global atomic.
#include "append.glsl"
#include "rounds.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) buffer Total { uint total; };

uint reserve(uint count) {
    return count > 0u ? atomicAdd(total, count) : 0u;
}

void take_block(uint start, uint count) {
    uint places[ITEMS] = item_places(start, count);
    append(test_items(places, start, count), places);
}
