#version 450
// Shrinks each box to what a sort can carry, which saves gathering most of them afterwards.
#include "cargo.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) writeonly buffer Cargo { uint cargo[]; };

void main() {
    uint n = feature_count(), first = group_index() * WORKGROUP * ITEMS + gl_LocalInvocationIndex;
    if (first >= n)
        return;
    vec4 loaded[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        loaded[i] = boxes[min(first + i * WORKGROUP, n - 1u)];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (first + i * WORKGROUP < n)
            cargo[first + i * WORKGROUP] = as_cargo(rectangle_of(loaded[i]));
}
