// The tiles that a box touches, as its first column and row and its last column and row. The
// including shader has already included bounded_grid.glsl.
#ifndef BOXES_RECTANGLE_GLSL
#define BOXES_RECTANGLE_GLSL
#include "floats.glsl"

// A box that has a NaN, or is inside out, takes one cell along that axis.
uvec4 rectangle_of(vec4 box) {
    uvec2 first = cell_of(box.xy), last = max(cell_of(box.zw), first);
    return uvec4(first, mix(last, first, are_nan(box.xy)));
}

// On a grid of any shape with up to 32,768 tiles, a corner fits in half a word.
uint column_bits() {
    return uint(findMSB(grid_dims().x - 1u) + 1);
}

uint pack_rectangle(uvec4 rectangle) {
    uvec2 corners = rectangle.yw << column_bits() | rectangle.xz;
    return corners.y << 16u | corners.x;
}

uvec4 unpack_rectangle(uint word) {
    uvec2 corners = uvec2(word & 0xffffu, word >> 16u);
    return uvec4(corners & ((1u << column_bits()) - 1u), corners >> column_bits()).xzyw;
}

#endif
