#version 450
#include "grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (feature < grid.n)
        binned[atomicAdd(cursor[tile_of(points[feature])], 1u)] = feature;
}
