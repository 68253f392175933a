// Appends a block's survivors to the list, as one run.
#ifndef SELECT_APPEND_GLSL
#define SELECT_APPEND_GLSL
#include "block.glsl"
#include "chunk.glsl"
#include "output.glsl"

// The shader defines this: the first slot of a run of `count`. One invocation calls it.
uint reserve(uint count);

#if STAGED
#include "stage.glsl"
#define PUT stage
#else
#define PUT store
#endif

// `position` is that of this invocation's first survivor, were each to keep its own together.
void put_items(uint position, uint kept, uint places[ITEMS]) {
#ifdef SUBGROUP
    // A subgroup shares out its positions item by item instead, so that its lanes write neighbours.
    position = subgroupBroadcastFirst(position);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        Lanes keepers = lanes_where(has_bit(kept, item));
        uint mine = position + rank_among(keepers);
        if (has_bit(kept, item))
            PUT(mine, chunk.first + places[item]);
        position += count_lanes(keepers);
    }
#else
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        if (has_bit(kept, item))
            PUT(position++, chunk.first + places[item]);
#endif
}

shared uint run_start;

// `kept` has a bit for each of `places` that survives. All invocations call this together, and need no
// barrier between two calls.
void append(uint kept, uint places[ITEMS]) {
    uint count, rank = workgroup_scan(uint(bitCount(kept)), count);
    if (local_index() == 0u)
        run_start = reserve(count);
#if STAGED
    put_items(rank, kept, places);
    barrier();
    store_staged(run_start, count);
#else
    barrier();
    put_items(run_start + rank, kept, places);
#endif
}

#endif
