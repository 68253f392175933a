// Finds the buckets of a block's keys.
//
// A splitter is the first sample of its bucket: a key and its position in the input. Equal keys
// compare by position, so they too are shared out evenly. Against one block, a splitter from
// another block is only a bound on the key, and the search needs no positions.
#ifndef BUCKETS_SPLITTERS_GLSL
#define BUCKETS_SPLITTERS_GLSL
#include "lists/bins.glsl"
#include "sizes.glsl"
layout(binding = 5) readonly buffer Splitters { uvec2 splitters[]; };

const uint NODES = 1u << LEVELS, NODES_EACH = DIVIDE_UP(NODES, WORKGROUP);

// The stage starts with the bounds, and ends with the splitters that come from this very block.
shared uint own_splitters;
shared uint first_bucket; // no bound can say that even a key of 0 lies past a splitter

uint own_splitter_at(uint index) {
    return BLOCK - 2u * (index + 1u);
}

// A key lies past the splitter if it is above the bound.
void plant(uint node, uvec2 splitter, uint block_start) {
    uint compared = splitter.x, place = splitter.y - block_start;
    bool is_earlier = splitter.y < block_start;
    stage[node] = compared - min(compared, uint(is_earlier));
    [[dont_flatten]] if (compared == 0u || place < BLOCK) {
        if (is_earlier) {
            atomicMax(first_bucket, tree_order(node));
        } else if (place < BLOCK) {
            uint at = own_splitter_at(atomicAdd(own_splitters, 1u));
            stage[at] = compared;
            stage[at + 1u] = place;
        }
    }
}

// All invocations call it together.
void load_splitters(uint block_start) {
    uvec2 loaded[NODES_EACH];
    [[unroll]] for (uint k = 0u; k < NODES_EACH; k++) {
        bool exists = tree_order(slot_in(k)) - 1u < bucket_count() - 1u;
        loaded[k] = splitters[slot_in(k) % NODES] | (exists ? 0u : ~0u);
    }
    if (gl_LocalInvocationIndex == 0u) {
        first_bucket = 0u;
        own_splitters = 0u;
    }
    barrier();
    [[unroll]] for (uint k = 0u; k < NODES_EACH; k++)
        if (NODES % WORKGROUP == 0u || slot_in(k) < NODES)
            plant(slot_in(k), loaded[k], block_start);
    barrier();
}

// The search left keys that equal this splitter before it. Those from its place on belong past it.
void pass_own_splitter(uint keys[ITEMS], uint compared, uint place) {
    uint nearest = ~0u;
    EACH_ROW(i)
        nearest = min(nearest, compared_in(keys[i]) - compared);
    [[dont_flatten]] if (nearest == 0u)
        EACH_ROW(i)
            bins[i] += uint(compared_in(keys[i]) == compared && place_of(i) >= place);
}

// Puts the bucket of each key in `bins`, after load_splitters.
void find_buckets(uint keys[ITEMS]) {
    EACH_ROW(i)
        bins[i] = 0u;
    [[unroll]] for (uint step = 0u; step < LEVELS * ITEMS; step++) {
        uint i = step % ITEMS, level_start = 1u << step / ITEMS;
        if (compared_in(keys[i]) > stage[level_start + bins[i]])
            bins[i] += level_start;
    }
    uint first = first_bucket, owned = own_splitters;
    EACH_ROW(i)
        bins[i] = max(tree_order(bins[i]), first);
    [[dont_unroll]] for (uint index = 0u; index < owned; index++)
        pass_own_splitter(keys, stage[own_splitter_at(index)], stage[own_splitter_at(index) + 1u]);
}

#endif
