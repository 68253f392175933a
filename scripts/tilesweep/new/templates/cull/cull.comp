#version 450
// Skips a tile that is out of view, and otherwise tests each of its primitives.
#include "viewport.glsl" // box_meets()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform View {
    uvec2 dims;
    uint n;
    vec4 viewport; // min x, min y, max x, max y
} view;
layout(binding = 1) readonly buffer Bounds { vec4 tile_bounds[]; };
layout(binding = 2) readonly buffer Ranges { uvec2 tile_ranges[]; };
layout(binding = 3) readonly buffer Primitives { vec4 primitives[]; };
layout(binding = 4) writeonly buffer Survivors { vec4 survivors[]; };
layout(binding = 5) buffer Total { uint total; };

void main() {
    uint tile = gl_WorkGroupID.x;
    if (tile >= view.dims.x * view.dims.y * LAYERS || !box_meets(tile_bounds[tile], view.viewport))
        return;
    // Whatever the ranges hold, reads and writes keep within the buffers.
    uint n = min(view.n, uint(primitives.length()));
    uint start = min(tile_ranges[tile].x, n), count = min(tile_ranges[tile].y, n - start);
    for (uint i = gl_LocalInvocationIndex; i < count; i += WORKGROUP) {
        vec4 primitive = primitives[start + i];
        if (box_meets(primitive.xyxy, view.viewport)) {
            uint slot = atomicAdd(total, 1u);
            if (slot < n)
                survivors[slot] = primitive;
        }
    }
}
