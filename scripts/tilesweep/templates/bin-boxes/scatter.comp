#version 450
// Takes the next free slot of each tile. It must find the same tiles as the count did.
#include "dispatch.glsl" // group_index()
#include "grid.glsl"     // `grid` at binding 0, cell_of() and tile_of()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature >= grid.n)
        return;
    vec4 box = boxes[feature];
    uvec2 low = cell_of(box.xy);
    uvec2 high = mix(low, cell_of(box.zw), lessThanEqual(box.xy, box.zw)); // a NaN takes one cell
    for (uint row = low.y; row <= high.y; row++)
        for (uint column = low.x; column <= high.x; column++)
            binned[atomicAdd(cursor[row * grid.dims.x + column], 1u)] = feature;
}
