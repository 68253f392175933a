#version 450
// Saves each point's tile id, and counts the ids less their low FINE_BITS. Each workgroup takes a
// long span of the input, so that the global counters are touched rarely.
#include "grid.glsl"
#include "tally.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Saved { Ids saved[]; };
layout(binding = 3) buffer Counts { uint counts[]; };
// bin/split keeps apart the counts of each slab of the input; otherwise there is one slab.
layout(push_constant) uniform Push { uint bundles, span, slabs, spans_per_slab; };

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
    clear_tally();
    uint first = group_index() * span, end = min(first + span, bundles);
    for (uint bundle = first + gl_LocalInvocationIndex; bundle < end; bundle += WORKGROUP)
        count_bundle(bundle);
    barrier();

    uint slab = group_index() / spans_per_slab;
    for (uint key = gl_LocalInvocationIndex; key < KEYS; key += WORKGROUP)
        if (tally[key] != 0u)
            atomicAdd(counts[key * slabs + slab], tally[key]);
}
