#version 450
// Counts the boxes in each tile.
#include "dispatch.glsl" // group_index()
#include "grid.glsl"     // `grid` at binding 0, cell_of() and tile_of()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature >= grid.n)
        return;
    vec4 box = boxes[feature];
    uvec2 low = cell_of(box.xy);
    uvec2 high = mix(low, cell_of(box.zw), lessThanEqual(box.xy, box.zw)); // a NaN takes one cell
    for (uint row = low.y; row <= high.y; row++)
        for (uint column = low.x; column <= high.x; column++)
            atomicAdd(counts[row * grid.dims.x + column], 1u);
}
