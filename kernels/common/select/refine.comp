#version 450
// Tests a block of the candidates that an earlier pass listed, and appends those that survive.
#include "append.glsl"
layout(local_size_x = WORKGROUP) in;
// One buffer for both, because a device need only offer four storage buffers.
layout(binding = 4) buffer Candidates {
    uint total;
    uint padding[HEADER_BYTES / 4 - 1];
    uint candidates[];
};
layout(binding = 5) uniform Launch { uvec3 groups; uint candidate_count; };

uint reserve(uint count) {
    return atomicAdd(total, count);
}

void main() {
    uint start = group_index() * BLOCK, count = candidate_count;
    if (start >= count)
        return;
    uint places[ITEMS] = item_places(start, count);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        places[item] = candidates[places[item]] - chunk.first;
    append(test_items(places, start, count), places);
}
