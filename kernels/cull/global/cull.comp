#version 450
#include "cull/tiles.glsl"
layout(local_size_x = WORKGROUP) in;

void main() {
    Range range = range_of_workgroup();
    for (uint at = gl_LocalInvocationIndex; at < range.count; at += WORKGROUP) {
        vec4 primitive = primitives[range.start + at];
        if (survives(primitive))
            store(atomicAdd(total, 1u), primitive);
    }
}
