#version 450
// Saves each point's tile id, and tallies one block by key.
#include "blocks.glsl"
#include "tally.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Saved { Ids saved[]; };
layout(binding = 3) buffer Counts { uint counts[]; };
layout(binding = 4) writeonly buffer Runs { uint runs[]; };

void add_to_total(uint key, uint count) {
#ifndef IN_ORDER // where a scan of the runs finds the totals
    atomicAdd(counts[total_at(key)], count);
#endif
}

void write_run(uint key, uint run) {
    runs[run_at(key)] = run;
}

// Places past the end repeat the last point, so that no load needs a branch.
vec2[BUNDLE] load_bundle(uint bundle) {
    vec2 loaded[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
        loaded[i] = points[block_start + min(feature_in(bundle, i), block_count - 1u)];
    return loaded;
}

void count_bundle(uint bundle, vec2 loaded[BUNDLE]) {
    uint tiles[BUNDLE], keys[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        tiles[i] = tile_of(loaded[i]);
        keys[i] = feature_in(bundle, i) < block_count ? tiles[i] >> FINE_BITS : NO_KEY;
    }
    saved[block_start / BUNDLE + bundle] = pack_ids(tiles);
    tally_bundle(keys);
}

void main() {
    if (!begin_block(BLOCK))
        return;
    clear_tally();
    uint end = bundle_count();
    for (uint bundle = gl_LocalInvocationIndex; bundle < end; bundle += TOGETHER * WORKGROUP) {
        vec2 loaded[BUNDLE] = load_bundle(bundle);
#if TOGETHER == 2 // where there are few invocations, each must keep more loads in flight
        vec2 next[BUNDLE] = load_bundle(bundle + WORKGROUP);
#endif
        count_bundle(bundle, loaded);
#if TOGETHER == 2
        if (bundle + WORKGROUP < end)
            count_bundle(bundle + WORKGROUP, next);
#endif
    }
    write_runs(key_count());
}
