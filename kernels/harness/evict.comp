#version 450
// Pushes everything else out of the cache. It only reads, so it leaves no dirty lines for the next
// kernel to write back.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Filler { uvec4 filler[]; };
layout(binding = 1) writeonly buffer Sink { uint sink; };

void main() {
    uint first = gl_WorkGroupID.x * LOADS * WORKGROUP + gl_LocalInvocationIndex;
    uvec4 sum = uvec4(0u);
    [[unroll]] for (uint i = 0u; i < LOADS; i++)
        sum += filler[(first + i * WORKGROUP) * STRIDE];
    if (sum == uvec4(1u))
        sink = first;
}
