#version 450
// Counts the points in each tile.
#include "grid.glsl" // `grid` at binding 0, cell_of() and tile_of()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (feature >= min(grid.n, uint(points.length())))
        return;
    uint tile = min(tile_of(points[feature]), uint(counts.length()) - 1u); // whatever the grid
    atomicAdd(counts[tile], 1u);
}
