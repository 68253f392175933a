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

// Values cross memory in coalesced rows, and cross here to be summed ITEMS neighbours at a time.
shared uint block[BLOCK];

// All invocations call this together.
uint block_offset() {
    uint offset = 0u;
#if HAS_OFFSETS
    offset = offsets[group_index()];
#elif EARLIER_BLOCKS
    uint sum = 0u;
    [[unroll]] for (uint row = 0u; row < EARLIER_BLOCKS * BLOCK; row += WORKGROUP) {
        uint value = values[min(row + local_index(), count - 1u)];
        sum += row < group_index() * BLOCK ? value : 0u;
    }
    workgroup_scan(sum, offset);
#endif
    return offset;
}

void main() {
    uint block_start = group_index() * BLOCK, me = local_index();
    if (block_start >= max(count, 1u))
        return;
    [[unroll]] for (uint row = 0u; row < BLOCK; row += WORKGROUP)
        block[row + me] = block_start + row + me < count ? values[block_start + row + me] : 0u;
    uint offset = block_offset();
    barrier();

    uint mine[ITEMS], sum = 0u, unused;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        mine[i] = block[me * ITEMS + i];
        sum += mine[i];
    }
    uint before = offset + workgroup_scan(sum, unused);
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        block[me * ITEMS + i] = before;
        before += mine[i];
    }
#if HAS_TOTAL
    if (block_start + BLOCK >= count && me == WORKGROUP - 1u)
        total = before;
#endif
    barrier();

    [[unroll]] for (uint row = 0u; row < BLOCK; row += WORKGROUP)
        if (block_start + row + me < count) {
            sums[block_start + row + me] = block[row + me];
#if HAS_COPY
            copy[block_start + row + me] = block[row + me];
#endif
        }
}
