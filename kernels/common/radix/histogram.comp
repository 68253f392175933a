#version 450
// Counts one digit of keys that are already in a buffer.
#include "histogram.glsl"
layout(binding = 3) readonly buffer Keys { uint stored[]; };

void load_keys(uint first) {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        keys[i] = stored[min(first + i * WORKGROUP, feature_count() - 1u)];
}
