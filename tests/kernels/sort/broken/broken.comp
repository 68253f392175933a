#version 450
// Each pair counts those that belong before it.
#include "faults.glsl"
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Values { uint values[]; };
layout(binding = 2) writeonly buffer SortedKeys { uint sorted_keys[]; };
layout(binding = 3) writeonly buffer SortedValues { uint sorted_values[]; };

void main() {
    uint own = gl_GlobalInvocationID.x, n = uint(keys.length()), rank = 0u;
    uint mask = fault == TOP_DIGIT_MISSING ? 0xffffffu : ~0u;
    if (own >= n)
        return;
    for (uint other = 0u; other < n; other++) {
        uint key = keys[own] & mask, rival = keys[other] & mask;
        bool wins_tie = fault == NOT_STABLE ? other > own : other < own;
        rank += uint(rival < key || (rival == key && wins_tie));
    }
    sorted_keys[rank] = keys[own];
    sorted_values[fault == VALUES_LEFT_BEHIND ? own : rank] = values[own];
}
