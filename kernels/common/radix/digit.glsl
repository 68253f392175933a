#ifndef DIGIT_GLSL
#define DIGIT_GLSL
#include "dispatch.glsl"
#include "key.glsl"

const uint RADIX = 1u << BITS;
const uint BLOCK = WORKGROUP * ITEMS;
const uint DIGITS_EACH = DIVIDE_UP(RADIX, WORKGROUP);

uint digit_of(uint key, uint shift) {
    return ordinal_of(key) >> shift & (RADIX - 1u);
}

#endif
