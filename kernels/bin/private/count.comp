#version 450
#include "dispatch.glsl"
#include "grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

shared uint local_counts[COUNTERS];

void main() {
    uint me = gl_LocalInvocationIndex;
    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        local_counts[tile] = 0u;
    barrier();

    uint first = group_index() * WORKGROUP * ITEMS + me;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint feature = first + i * WORKGROUP;
        if (feature < grid.n)
            atomicAdd(local_counts[tile_of(points[feature])], 1u);
    }
    barrier();

    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        if (local_counts[tile] != 0u)
            atomicAdd(counts[tile], local_counts[tile]);
}
