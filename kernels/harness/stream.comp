#version 450
// The streaming baseline: reads up to three inputs once and writes one output, all in coalesced
// 16-byte accesses, with every load in flight before the first use.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Input1 { uvec4 input_1[]; };
layout(binding = 1) readonly buffer Input2 { uvec4 input_2[]; };
layout(binding = 2) readonly buffer Input3 { uvec4 input_3[]; };
layout(binding = 3) writeonly buffer Written { uvec4 written[]; };
layout(push_constant) uniform Push {
    uint length_1, length_2, length_3, length_written; // in vectors
    uint group_writes;
};

const uvec4 UNLIKELY = uvec4(0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au);

#define FOLD(source, length, loads)                                                    \
    [[unroll]] for (uint i = 0u; i < loads; i++) {                                     \
        uint at = (gl_WorkGroupID.x * loads + i) * WORKGROUP + gl_LocalInvocationIndex; \
        uvec4 loaded = source[min(at, max(length, 1u) - 1u)];                          \
        folded ^= at < length ? loaded : uvec4(0u);                                    \
    }

void main() {
    uvec4 folded = uvec4(0u);
    FOLD(input_1, length_1, LOADS_1)
    FOLD(input_2, length_2, LOADS_2)
    FOLD(input_3, length_3, LOADS_3)

    // Without this use, an invocation that has nothing to write could skip its loads.
    if (folded == UNLIKELY)
        written[0] = folded;
    [[unroll]] for (uint i = 0u; i < STORES; i++) {
        uint slot = i * WORKGROUP + gl_LocalInvocationIndex;
        uint at = gl_WorkGroupID.x * group_writes + slot;
        if (slot < group_writes && at < length_written)
            written[at] = folded;
    }
}
