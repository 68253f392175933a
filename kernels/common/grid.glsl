#ifndef GRID_GLSL
#define GRID_GLSL

layout(binding = 0) uniform Grid {
    vec2 origin;
    vec2 inv_size;
    uvec2 dims;
    uint n;
} grid;

#ifndef GRID_DIMS // bounded_grid.glsl has its own
#define GRID_DIMS grid.dims
#endif

// Clamps to the range from 0 to `most`, and takes a NaN to 0. It works on the bits, because a driver
// may assume that no float that it compares is a NaN. Negative floats have larger bits than infinity.
vec2 clamp_by_bits(vec2 value, vec2 most) {
    const uvec2 INFINITY_BITS = uvec2(0x7f800000u);
    uvec2 bits = floatBitsToUint(value);
    bits = mix(bits, uvec2(0u), greaterThan(bits, INFINITY_BITS));
    return uintBitsToFloat(min(bits, floatBitsToUint(most)));
}

// Every pass must give a point the same cell. `precise` stops the compiler from fusing the
// arithmetic in one pass and not in another. The clamp comes before the conversion, which is
// undefined out of range.
uvec2 cell_of(vec2 point) {
    precise vec2 cell = (point - grid.origin) * grid.inv_size;
    return uvec2(clamp_by_bits(cell, vec2(GRID_DIMS - 1u)));
}

uint tile_of(vec2 point) {
    uvec2 cell = cell_of(point);
    return cell.y * GRID_DIMS.x + cell.x;
}

uint tile_count() {
    return GRID_DIMS.x * GRID_DIMS.y;
}

#endif
