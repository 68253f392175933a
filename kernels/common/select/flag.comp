#version 450
// Tests one feature, and writes 1 if it survives and 0 if not. Places past the count get 0 too.
#include "dispatch.glsl"
#include "chunk.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 3) writeonly buffer Flags { uint flags[]; };

void main() {
    uint at = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (at < chunk.room)
        flags[chunk.first + at] = uint(at < chunk_count() && keeps(load(at)));
}
