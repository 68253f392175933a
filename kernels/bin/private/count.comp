#version 450
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

shared uint local_counts[COUNTERS];

void main() {
    uint me = gl_LocalInvocationIndex, block_start = group_index() * WORKGROUP * ITEMS;
    if (block_start >= feature_count())
        return;
    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        local_counts[tile] = 0u;
    barrier();

    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint feature = block_start + i * WORKGROUP + me;
        if (feature < feature_count())
            atomicAdd(local_counts[tile_of(points[feature])], 1u);
    }
    barrier();

    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        if (local_counts[tile] != 0u)
            atomicAdd(counts[tile], local_counts[tile]);
}
