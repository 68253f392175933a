// A rectangle in the 18 bits that a sort carries at no cost: its first corner, and in the bits that
// are left, how much further it reaches. One that does not fit is LARGE.
#ifndef REGIONS_CARGO_GLSL
#define REGIONS_CARGO_GLSL
#include "layout.glsl"

const uint CARGO_BITS = 18u, LARGE = (1u << CARGO_BITS) - 1u;

uint corner_bits() {
    return column_bits() + uint(findMSB(grid_dims().y - 1u) + 1);
}

uint reach_bits() {
    return (CARGO_BITS - corner_bits()) / 2u;
}

uint as_cargo(uvec4 rectangle) {
    uvec2 reach = rectangle.zw - rectangle.xy;
    uint corner = rectangle.y << column_bits() | rectangle.x;
    uint cargo = (reach.y << reach_bits() | reach.x) << corner_bits() | corner;
    return (reach.x | reach.y) >> reach_bits() == 0u ? cargo : LARGE;
}

// What pack_rectangle gives, unless it is LARGE.
uint rectangle_in(uint cargo) {
    uint corner = cargo & ((1u << corner_bits()) - 1u), reach = cargo >> corner_bits();
    uint columns = reach & ((1u << reach_bits()) - 1u), rows = reach >> reach_bits();
    return (corner + (rows << column_bits()) + columns) << 16u | corner;
}

#endif
