#version 450
// Takes the next free slot of each tile. It must find the same tiles as the count did.
#include "grid.glsl" // `grid` at binding 0, cell_of() and tile_of()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (feature >= min(grid.n, uint(points.length())))
        return;
    uint tile = min(tile_of(points[feature]), uint(cursor.length()) - 1u); // whatever the grid
    binned[atomicAdd(cursor[tile], 1u)] = feature;
}
