#ifndef LISTS_SIZES_GLSL
#define LISTS_SIZES_GLSL
#include "dispatch.glsl"
#include "radix/key.glsl"
layout(binding = 0) uniform Count { uvec4 words_of_count[2]; };
layout(push_constant) uniform Push { uint max_n; };

const uint BLOCK = WORKGROUP * ITEMS;

uint key_count() {
    return min(words_of_count[COUNT_WORD / 4][COUNT_WORD % 4], max_n);
}

uint compared_in(uint key) {
    return ordinal_of(key) >> IGNORED_BITS;
}

#endif
