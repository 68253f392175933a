// Finds a bucket's runs, one in each block, and where the bucket starts in the output.
#ifndef BUCKETS_BUCKET_GLSL
#define BUCKETS_BUCKET_GLSL
#include "lists/block.glsl"
#include "runs.glsl"
layout(binding = 1) readonly buffer Runs { uint runs[]; };
layout(binding = 2) readonly buffer Grouped { Pair grouped[]; };

// The runs of this invocation, which takes RUNS_EACH blocks in a row.
struct Share {
    uint runs[RUNS_EACH];
    uint place;   // of the first, in the bucket
    uint earlier; // how many keys of those blocks belong to earlier buckets
};

uint run_block(uint k) {
    return local_index() * RUNS_EACH + k;
}

// Where a run starts in `grouped`.
uint run_source(Share share, uint k) {
    return run_block(k) * GROUPED + first_of(share.runs[k]);
}

// What the output is to have for the pair at `source`. With cargo, a position stands for the key.
Pair outgoing(Pair pair, uint source) {
#if HAS_CARGO
    return Pair(source - source % GROUPED + pair.y % (1u << PLACE_BITS), pair.y >> PLACE_BITS);
#else
    return pair;
#endif
}

// All invocations call it together, and it holds a barrier.
Share find_runs(uint bucket, out uint size) {
    Share share;
    uint length = 0u;
    share.earlier = 0u;
    [[unroll]] for (uint k = 0u; k < RUNS_EACH; k++) {
        uint run = runs[run_at(min(run_block(k), block_count() - 1u), bucket)];
        share.runs[k] = run_block(k) < block_count() ? run : 0u;
        share.earlier += first_of(share.runs[k]);
        length += length_of(share.runs[k]);
    }
    share.place = workgroup_scan(length, size);
    return share;
}

#endif
