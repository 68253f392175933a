#version 450
#include "grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    if (gl_GlobalInvocationID.x < grid.n)
        atomicAdd(counts[tile_of(points[gl_GlobalInvocationID.x])], 1u);
}
