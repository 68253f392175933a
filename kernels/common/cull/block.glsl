// A workgroup culls one block of primitives, and appends its survivors with one global atomic.
#ifndef CULL_BLOCK_GLSL
#define CULL_BLOCK_GLSL
#include "dispatch.glsl"
#include "view.glsl"
#ifdef SUBGROUP
#include "subgroup.glsl"
#else
uint local_index() {
    return gl_LocalInvocationIndex;
}
#endif

const uint BLOCK = WORKGROUP * ITEMS;
const uint PER_CACHE_LINE = 8u;

shared uint block_kept, block_output;

vec4 mine[ITEMS];
bool kept[ITEMS];
uint ranks[ITEMS];

// Neighbouring invocations take neighbouring places. A block that starts at `address` may start in
// the middle of a cache line, so the places are rotated until each subgroup's begin on a line.
uint place_of(uint item, uint address) {
    return (item * WORKGROUP + local_index() + BLOCK - address % PER_CACHE_LINE) % BLOCK;
}

// Places past the end repeat the last one. With no branch, all the loads are in flight together.
void load_items(uint first, uint count, uint aligned_to) {
    uint last = min(first + count - 1u, uint(primitives.length()) - 1u);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        mine[item] = primitives[min(first + place_of(item, aligned_to), last)];
}

// Numbers the block's survivors, so that neighbouring lanes get neighbouring ranks.
#ifdef SUBGROUP
void rank_items() {
    uint count = 0u, before = 0u;
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        Lanes keepers = lanes_where(kept[item]);
        ranks[item] = count + rank_among(keepers);
        count += count_lanes(keepers);
    }
    if (gl_SubgroupInvocationID == 0u)
        before = atomicAdd(block_kept, count);
    before = subgroupBroadcast(before, 0u);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        ranks[item] += before;
}
#else
void rank_items() {
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        ranks[item] = kept[item] ? atomicAdd(block_kept, 1u) : 0u;
}
#endif

void append_items() {
    barrier();
    if (local_index() == 0u && block_kept > 0u)
        block_output = atomicAdd(total, block_kept);
    barrier();
    uint first = block_output;
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        if (kept[item])
            store(first + ranks[item], mine[item]);
}

// All invocations call this together, with a `count` from 1 to BLOCK.
void cull_block(uint first, uint count) {
    if (local_index() == 0u)
        block_kept = 0u;
    barrier();
    load_items(first, count, first);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        kept[item] = both(place_of(item, first) < count, survives(mine[item]));
    rank_items();
    append_items();
}

#endif
