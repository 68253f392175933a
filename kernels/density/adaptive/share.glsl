// A workgroup takes one long share of the input, in whole bundles, so that no load needs a test.
#ifndef SHARE_GLSL
#define SHARE_GLSL
#include "bin/bundle.glsl"
#include "density/points.glsl"

const uint STRIPE = BUNDLE * BUNDLE_STRIDE; // the features of neighbouring bundles

struct Share {
    uint begin, end; // in bundles
};

// One of `shares` even parts, with at least a bundle for each invocation. It may be empty.
Share share_of(uint number, uint shares) {
    uint stripes = feature_count() / STRIPE;
    uint size = max(DIVIDE_UP(stripes, shares), DIVIDE_UP(WORKGROUP, BUNDLE_STRIDE));
    uint begin = min(min(number, shares) * size, stripes), end = min(begin + size, stripes);
    return Share(begin * BUNDLE_STRIDE, end * BUNDLE_STRIDE);
}

// The few features after the last whole stripe are in no share.
void count_rest() {
    uint n = feature_count();
    for (uint feature = n - n % STRIPE + gl_LocalInvocationIndex; feature < n; feature += WORKGROUP)
        atomicAdd(counts[tile_of(points[feature])], WEIGHT_OF(feature));
}

// This invocation's current bundle.
uint tiles[BUNDLE], amounts[BUNDLE];

void load_bundle(uint bundle) {
    vec2 loaded[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        loaded[i] = points[feature_in(bundle, i)];
        amounts[i] = WEIGHT_OF(feature_in(bundle, i));
    }
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
        tiles[i] = tile_of(loaded[i]);
}

// Lines and scans come in runs of one tile, whose atomics would queue on one counter. This leaves
// each run's sum with its last member, and 0 with the others.
void merge_runs() {
    [[unroll]] for (uint i = 1u; i < BUNDLE; i++) {
        bool continues = tiles[i] == tiles[i - 1u];
        amounts[i] += continues ? amounts[i - 1u] : 0u;
        amounts[i - 1u] = continues ? 0u : amounts[i - 1u];
    }
}

#endif
