#version 450
// Adds 1 or -1 at four corners of each box, so that sums down the columns and then along the rows
// count the boxes in each tile. A box costs the same whatever its size.
#include "kept.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

#ifdef COUNTERS // there is room for a private copy
shared uint corners[COUNTERS];
#else
#define corners counts
#endif

void add_corner(uvec2 cell, int weight) {
    if (all(lessThan(cell, grid_dims())))
        atomicAdd(corners[cell.y * grid_dims().x + cell.x], uint(weight));
}

void main() {
    uint me = gl_LocalInvocationIndex, first = group_index() * WORKGROUP * ITEMS;
    if (first >= feature_count())
        return;
#ifdef COUNTERS
    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        corners[tile] = 0u;
    barrier();
#endif
    uint end = min(first + WORKGROUP * ITEMS, feature_count());
    for (uint splat = first + me; splat < end; splat += WORKGROUP) {
        uvec4 edges = rectangle_of(boxes[splat]) + uvec4(0u, 0u, 1u, 1u);
        add_corner(edges.xy, 1);
        add_corner(edges.zy, -1);
        add_corner(edges.xw, -1);
        add_corner(edges.zw, 1);
    }
#ifdef COUNTERS
    barrier();
    for (uint tile = me; tile < tile_count(); tile += WORKGROUP)
        if (corners[tile] != 0u)
            atomicAdd(counts[tile], corners[tile]);
#endif
}
