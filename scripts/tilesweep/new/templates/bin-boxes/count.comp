#version 450
// Counts the boxes in each tile.
#include "floats.glsl" // are_nan()
#include "grid.glsl"   // `grid` at binding 0, cell_of() and tile_of()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (feature >= min(grid.n, uint(boxes.length())))
        return;
    if (any(equal(grid.dims, uvec2(0u))) || grid.dims.x > uint(counts.length()) / grid.dims.y)
        return; // no grid that the buffers were made for
    vec4 box = boxes[feature];
    uvec2 low = cell_of(box.xy);
    uvec2 high = mix(max(cell_of(box.zw), low), low, are_nan(box.xy)); // a NaN takes one cell
    for (uint row = low.y; row <= high.y; row++)
        for (uint column = low.x; column <= high.x; column++)
            atomicAdd(counts[row * grid.dims.x + column], 1u);
}
