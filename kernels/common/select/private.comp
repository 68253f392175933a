#version 450
// Tests a block of features, and reserves room for its survivors with one global atomic.
#include "append.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) buffer Total { uint total; };

uint reserve(uint count) {
    return count > 0u ? atomicAdd(total, count) : 0u;
}

void main() {
    uint count = chunk_count();
    if (block_start() >= count)
        return;
    uint places[ITEMS] = item_places(count);
    append(test_items(places, count), places);
}
