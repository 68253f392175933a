#version 450
#include "tally.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    if (!has_boxes())
        return;
    tally_block();
    for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP)
        if (tally[tile] != 0u)
            atomicAdd(counts[tile], tally[tile]);
}
