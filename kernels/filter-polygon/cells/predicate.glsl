// Points inside a polygon. Most are settled by their cell, and the rest by the edges of their slab.
#define HAS_DOUBTS
#define INDEX_ACCESS readonly
#include "cells.glsl"
#include "select/polygon.glsl"
layout(binding = 1) readonly buffer Points { vec2 points[]; };

const uint EDGES_IN_FLIGHT = 4u;

// The two bits of a point's cell, or none outside the box.
#define Feature uint

Feature load(uint at) {
    vec2 point = points[at], position = in_cells(point);
    uint cell = step_holding(position.y, SIDE) * SIDE + step_holding(position.x, SIDE);
    uint bits = cells[cell / CELLS_IN_WORD] >> cell % CELLS_IN_WORD * CELL_BITS;
    return bits & mix(0u, INSIDE | BOUNDARY, meets_viewport(point.xyxy));
}

bool keeps(Feature cell) {
    return cell == INSIDE;
}

bool in_doubt(Feature cell) {
    return cell >= BOUNDARY;
}

bool settle(uint at) {
    vec2 point = points[at];
    Slab slab = slabs[step_holding(in_cells(point).y * ROW_SLABS, SLABS)];
    bool inside = false;
    for (uint first = 0u; first < slab.count; first += EDGES_IN_FLIGHT) {
        vec4 near[EDGES_IN_FLIGHT];
        [[unroll]] for (uint i = 0u; i < EDGES_IN_FLIGHT; i++)
            near[i] = edges[slab.first + min(first + i, slab.count - 1u)];
        [[unroll]] for (uint i = 0u; i < EDGES_IN_FLIGHT; i++)
            inside = inside != both(first + i < slab.count, crosses(point, near[i].xy, near[i].zw));
    }
    return inside;
}
