// The cells that a workgroup bins a block of rectangles into: regions, or one region's tiles.
//
// The including shader defines CELL, the size of a cell in tiles.
#ifndef REGIONS_WINDOW_GLSL
#define REGIONS_WINDOW_GLSL
#include "layout.glsl"

// In cells. Its columns and rows are at most LINES together.
struct Window {
    uvec2 corner, size;
    uint cells; // kept here, since WGSL would not take it as uniform if a loop first computed it
};

// A count or a position for each cell.
shared uint cells[CELLS];

uint place_of(uint item) {
    return item * WORKGROUP + gl_LocalInvocationIndex;
}

// A rectangle's first column and row in the window, and those just past its last.
uvec4 edges_in(Window window, uint rectangle) {
    uvec4 edges = unpack_rectangle(rectangle) / CELL.xyxy + uvec4(0u, 0u, 1u, 1u);
    return uvec4(clamp(ivec4(edges - window.corner.xyxy), ivec4(0), ivec4(window.size.xyxy)));
}

#endif
