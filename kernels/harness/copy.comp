#version 450
// A plain copy. On some devices it is several times faster than vkCmdCopyBuffer.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Source { uvec4 source[]; };
layout(binding = 1) writeonly buffer Target { uvec4 target[]; };

void main() {
    uint first = gl_WorkGroupID.x * LOADS * WORKGROUP + gl_LocalInvocationIndex;
    uvec4 loaded[LOADS];
    [[unroll]] for (uint i = 0u; i < LOADS; i++)
        loaded[i] = source[first + i * WORKGROUP];
    [[unroll]] for (uint i = 0u; i < LOADS; i++)
        target[first + i * WORKGROUP] = loaded[i];
}
