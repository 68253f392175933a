// How many blocks and buckets this frame's keys make, and how their tables are laid out.
#ifndef BUCKETS_SIZES_GLSL
#define BUCKETS_SIZES_GLSL
#include "lists/sizes.glsl"

// Buckets have BUCKET keys on average.
uint bucket_count() {
    return DIVIDE_UP(key_count(), BUCKET);
}

// With the bits of their numbers reversed, the splitters are a search tree, level by level. In sorted
// order, its top levels would all lie in one bank of shared memory. This maps either way.
uint tree_order(uint number) {
    return bitfieldReverse(number) >> (32u - LEVELS);
}

#endif
