#version 450
// The streaming baseline: reads up to seven inputs once and writes one output, all in coalesced
// 16-byte accesses, with every load in flight before the first use.
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) writeonly buffer Written { uvec4 written[]; };
layout(binding = 1) readonly buffer Input1 { uvec4 input_1[]; };
layout(binding = 2) readonly buffer Input2 { uvec4 input_2[]; };
layout(binding = 3) readonly buffer Input3 { uvec4 input_3[]; };
layout(binding = 4) readonly buffer Input4 { uvec4 input_4[]; };
layout(binding = 5) readonly buffer Input5 { uvec4 input_5[]; };
layout(binding = 6) readonly buffer Input6 { uvec4 input_6[]; };
layout(binding = 7) readonly buffer Input7 { uvec4 input_7[]; };
layout(push_constant) uniform Push {
    uint length_written; // in vectors, as are the rest
    uint length_1, length_2, length_3, length_4, length_5, length_6, length_7;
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
#ifdef LOADS_1
    FOLD(input_1, length_1, LOADS_1)
#endif
#ifdef LOADS_2
    FOLD(input_2, length_2, LOADS_2)
#endif
#ifdef LOADS_3
    FOLD(input_3, length_3, LOADS_3)
#endif
#ifdef LOADS_4
    FOLD(input_4, length_4, LOADS_4)
#endif
#ifdef LOADS_5
    FOLD(input_5, length_5, LOADS_5)
#endif
#ifdef LOADS_6
    FOLD(input_6, length_6, LOADS_6)
#endif
#ifdef LOADS_7
    FOLD(input_7, length_7, LOADS_7)
#endif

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
