#version 450
// Tests one feature, and takes a slot for it with a global atomic.
#include "dispatch.glsl"
#include "chunk.glsl"
#include "output.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) buffer Total { uint total; };

void main() {
    uint at = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (at < chunk_count() && keeps(load(at)))
        store(atomicAdd(total, 1u), chunk.first + at);
}
