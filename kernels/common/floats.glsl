// Tests for NaNs and infinities, made on the bits. A driver may assume that no float is either, and
// then neither isnan() nor a comparison need tell.
#ifndef FLOATS_GLSL
#define FLOATS_GLSL

const uint MAGNITUDE_BITS = 0x7fffffffu, INFINITY_BITS = 0x7f800000u;

uint largest_magnitude(vec4 values) {
    uvec4 bits = floatBitsToUint(values) & MAGNITUDE_BITS;
    return max(max(bits.x, bits.y), max(bits.z, bits.w));
}

bvec2 are_nan(vec2 values) {
    return greaterThan(floatBitsToUint(values) & MAGNITUDE_BITS, uvec2(INFINITY_BITS));
}

bool has_nan(vec4 values) {
    return largest_magnitude(values) > INFINITY_BITS;
}

bool all_finite(vec4 values) {
    return largest_magnitude(values) < INFINITY_BITS;
}

#endif
