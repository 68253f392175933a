#version 450
// Counts the points in each tile.
#include "dispatch.glsl" // group_index()
#include "grid.glsl"     // `grid` at binding 0, cell_of() and tile_of()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature >= grid.n)
        return;
    atomicAdd(counts[tile_of(points[feature])], 1u);
}
