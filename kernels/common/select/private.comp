#version 450
// Tests a block of features, and reserves room for its survivors with one global atomic.
#include "append.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) buffer Total { uint total; };

uint reserve(uint count) {
    return count > 0u ? atomicAdd(total, count) : 0u;
}

void select_block(uint start, uint count) {
    uint places[ITEMS] = item_places(start, count);
    append(test_items(places, start, count), places);
}

void main() {
    uint count = chunk_count();
    for (uint round = 0u; round < ROUNDS && block_start(round) < count; round++)
        select_block(block_start(round), count);
}
