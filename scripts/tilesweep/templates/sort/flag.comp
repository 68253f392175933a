#version 450
// Flags the keys whose current bit is 0.
#include "dispatch.glsl" // group_index()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform Params {
    uint n;
    uint bit;
} params;
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) writeonly buffer Flags { uint flags[]; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature >= params.n)
        return;
    flags[feature] = (~keys[feature] >> params.bit) & 1u;
}
