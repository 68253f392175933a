#version 450
// The exclusive prefix sum of each block, starting from that block's offset.
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(binding = 2) readonly buffer Offsets { uint offsets[]; };
layout(binding = 3) writeonly buffer Copy { uint copy[]; };
layout(binding = 4) writeonly buffer Total { uint total; };
layout(push_constant) uniform Push { uint count; };

const uint BLOCK = WORKGROUP * ITEMS;

void main() {
    uint block_start = group_index() * BLOCK;
    if (block_start >= max(count, 1u))
        return;
    uint first = block_start + local_index() * ITEMS;
    uint mine[ITEMS], sum = 0u, block_sum;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        mine[i] = first + i < count ? values[first + i] : 0u;
        sum += mine[i];
    }
    uint before = workgroup_scan(sum, block_sum);
#if HAS_OFFSETS
    before += offsets[group_index()];
#endif
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        if (first + i < count) {
            sums[first + i] = before;
#if HAS_COPY
            copy[first + i] = before;
#endif
        }
        before += mine[i];
    }
#if HAS_TOTAL
    if (block_start + BLOCK >= count && local_index() == WORKGROUP - 1u)
        total = before;
#endif
}
