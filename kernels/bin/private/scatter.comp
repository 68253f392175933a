#version 450
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };

// First each tile's count in this workgroup, and then where its run starts in `binned`.
shared uint runs[COUNTERS];

void main() {
    uint me = gl_LocalInvocationIndex, block_start = group_index() * WORKGROUP * ITEMS;
    if (block_start >= feature_count())
        return;
    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        runs[tile] = 0u;
    barrier();

    uint tiles[ITEMS], ranks[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint feature = block_start + i * WORKGROUP + me;
        if (feature < feature_count()) {
            tiles[i] = tile_of(points[feature]);
            ranks[i] = atomicAdd(runs[tiles[i]], 1u);
        }
    }
    barrier();

    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        if (runs[tile] != 0u)
            runs[tile] = atomicAdd(cursor[tile], runs[tile]);
    barrier();

    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint feature = block_start + i * WORKGROUP + me;
        if (feature < feature_count())
            binned[runs[tiles[i]] + ranks[i]] = feature;
    }
}
