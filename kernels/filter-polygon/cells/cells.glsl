// An index of the polygon. Its box is cut into SIDE x SIDE cells, each wholly outside it, wholly
// inside it, or on its boundary. Each row of cells is also cut into ROW_SLABS slabs, which list the
// edges that reach into them.
#ifndef CELLS_GLSL
#define CELLS_GLSL
#include "select/query.glsl"

// A cell's two bits. On the boundary, the first means nothing.
const uint INSIDE = 1u, BOUNDARY = 2u, CELL_BITS = 2u;
const uint CELLS_IN_WORD = 16u, ROW_WORDS = SIDE / CELLS_IN_WORD;
const uint SLABS = SIDE * ROW_SLABS;

struct Slab {
    uint first; // in `edges`
    uint count;
};

// One buffer, because a device need only offer four. An edge is (from, to).
layout(binding = 2) INDEX_ACCESS buffer Index {
    uint cells[SIDE * ROW_WORDS];
    Slab slabs[SLABS];
    vec4 edges[];
};

// A position in units of cells, from the corner of the box.
vec2 in_cells(vec2 point) {
    const float LEAST_EXTENT = 1e-30;
    vec2 extent = max(query.viewport.zw - query.viewport.xy, LEAST_EXTENT);
    return (point - query.viewport.xy) * (float(SIDE) / extent);
}

// Which of `count` steps of 1 holds `position`. The last min() is for a NaN, which may pass clamp().
uint step_holding(float position, uint count) {
    return min(uint(clamp(position, 0.0, float(count - 1u))), count - 1u);
}

#endif
