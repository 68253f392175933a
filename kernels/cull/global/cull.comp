#version 450
#include "cull/tiles.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Primitives { vec4 primitives[]; };
layout(binding = 2) writeonly buffer Survivors { vec4 survivors[]; };
layout(binding = 3) buffer Total { uint total; };

void main() {
    Range range = range_of_workgroup();
    for (uint at = gl_LocalInvocationIndex; at < range.count; at += WORKGROUP) {
        vec4 primitive = primitives[range.start + at];
        if (survives(primitive))
            survivors[atomicAdd(total, 1u)] = primitive;
    }
}
