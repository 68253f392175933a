// How many keys there are in this frame, and how they are cut into blocks and spans of blocks.
#ifndef COUNT_GLSL
#define COUNT_GLSL
#include "digit.glsl"

// `shift` is the lowest bit of this pass's digit. `low_bits` is for keys that are made or repacked.
layout(push_constant) uniform Push { uint max_n, max_tiles, span_count, shift, low_bits; };

#if SORTS_POINTS
#include "bounded_grid.glsl"
#else
layout(binding = 0) uniform Count { uvec4 words_of_count[2]; };

uint feature_count() {
    return min(words_of_count[COUNT_WORD / 4][COUNT_WORD % 4], max_n);
}
#endif

uint block_count() {
    return DIVIDE_UP(feature_count(), BLOCK);
}

// The blocks that one workgroup counts. A smaller frame has shorter spans, and then empty ones.
uint span_length() {
    return DIVIDE_UP(block_count(), span_count);
}

#endif
