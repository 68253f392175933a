#version 450
// Tests one feature, and writes 1 if it survives and 0 if not.
#include "dispatch.glsl"
#include "chunk.glsl"
#include "features.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 3) writeonly buffer Flags { uint flags[]; };

void main() {
    uint at = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (at < chunk.count)
        flags[chunk.first + at] = uint(keeps(load(at)));
}
