#version 450
// Shrinks each box to one word, which makes gathering them in another order cheaper.
#include "layout.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) writeonly buffer Packed { uint rectangles[]; };

void main() {
    uint n = feature_count(), first = group_index() * WORKGROUP * ITEMS + gl_LocalInvocationIndex;
    if (first >= n)
        return;
    vec4 loaded[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        loaded[i] = boxes[min(first + i * WORKGROUP, n - 1u)];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (first + i * WORKGROUP < n)
            rectangles[first + i * WORKGROUP] = pack_rectangle(rectangle_of(loaded[i]));
}
