// Lets a workgroup add up the counts before its own, so that it waits for no other workgroup.
#ifndef SELECT_COUNTS_GLSL
#define SELECT_COUNTS_GLSL
#include "workgroup_scan.glsl"

layout(binding = 7) readonly buffer Counts { uvec4 count_quads[]; };

const uint QUADS_IN_FLIGHT = 4u;

// Counts 4 * quad to 4 * quad + 3, with zeros from `end` on. `end` is not 0.
uvec4 load_counts(uint quad, uint end) {
    uvec4 counts = count_quads[min(quad, (end - 1u) / 4u)];
    return mix(uvec4(0u), counts, lessThan(4u * quad + uvec4(0, 1, 2, 3), uvec4(end)));
}

uint sum_of(uvec4 quad) {
    return quad.x + quad.y + quad.z + quad.w;
}

// This invocation's share of the sum of the first `end` counts.
uint share_of_counts(uint end) {
    uvec4 sums = uvec4(0u);
    for (uint first = 0u; 4u * first < end; first += QUADS_IN_FLIGHT * WORKGROUP)
        [[unroll]] for (uint i = 0u; i < QUADS_IN_FLIGHT; i++)
            sums += load_counts(first + i * WORKGROUP + local_index(), end);
    return sum_of(sums);
}

#endif
