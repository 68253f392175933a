#version 450
// Saves each point's tile id, and tallies one block by that id less its low FINE_BITS.
#include "grid.glsl"
#include "tally.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Saved { Ids saved[]; };
layout(binding = 3) buffer Counts { uint counts[]; };
layout(binding = 4) writeonly buffer Runs { uint runs[]; };
// bin/split keeps apart the counts of each slab of the input; otherwise there is one slab.
layout(push_constant) uniform Push { uint bundles, key_count, slabs, slab_bits; };

const uint BLOCK_BUNDLES = BLOCK / BUNDLE;

void add_to_total(uint key, uint count) {
    atomicAdd(counts[key * slabs + (group_index() * BLOCK >> slab_bits)], count);
}

void write_run(uint key, uint run) {
    runs[group_index() * key_count + key] = run;
}

void count_bundle(uint bundle) {
    vec2 loaded[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
        loaded[i] = points[min(feature_in(bundle, i), grid.n - 1u)];
    uint tiles[BUNDLE], keys[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        tiles[i] = tile_of(loaded[i]);
        keys[i] = feature_in(bundle, i) < grid.n ? tiles[i] >> FINE_BITS : NO_KEY;
    }
    saved[bundle] = pack_ids(tiles);
    tally_bundle(keys);
}

void main() {
    uint first = group_index() * BLOCK_BUNDLES, end = min(first + BLOCK_BUNDLES, bundles);
    if (first >= end)
        return;
    clear_tally();
    for (uint bundle = first + gl_LocalInvocationIndex; bundle < end; bundle += WORKGROUP)
        count_bundle(bundle);
    write_runs(key_count);
}
