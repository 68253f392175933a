#version 450
#include "density/points.glsl"
layout(local_size_x = WORKGROUP) in;

shared uint sums[COUNTERS];

void main() {
    uint me = gl_LocalInvocationIndex, block_start = group_index() * WORKGROUP * ITEMS;
    if (block_start >= feature_count())
        return;
    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        sums[tile] = 0u;
    barrier();

    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint feature = block_start + i * WORKGROUP + me;
        if (feature < feature_count())
            atomicAdd(sums[tile_of(points[feature])], WEIGHT_OF(feature));
    }
    barrier();

    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        if (sums[tile] != 0u)
            atomicAdd(counts[tile], sums[tile]);
}
