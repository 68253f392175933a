// The tiles that a box touches.
#ifndef BOXES_FOOTPRINT_GLSL
#define BOXES_FOOTPRINT_GLSL
#include "dispatch.glsl"
#include "floats.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles, capacity; };
#include "bounded_grid.glsl"

layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };

// A walk over them, row by row.
struct Footprint {
    uint tile;    // the current one
    uint left;    // how many remain, with the current one
    uint columns;
    uint column;  // of the current one, from the box's first
};

// Past the last box there is nothing to walk, but there must be a last box. One that has a NaN, or
// is inside out, takes one cell along that axis.
Footprint footprint_of(uint feature) {
    vec4 box = boxes[min(feature, feature_count() - 1u)];
    uvec2 first = cell_of(box.xy), last = max(cell_of(box.zw), first);
    uvec2 size = mix(last, first, are_nan(box.xy)) - first + 1u;
    uint area = feature < feature_count() ? size.x * size.y : 0u;
    return Footprint(first.y * grid_dims().x + first.x, area, size.x, 0u);
}

void advance(inout Footprint walk) {
    bool ends_row = ++walk.column == walk.columns;
    walk.tile += ends_row ? grid_dims().x - walk.columns + 1u : 1u;
    walk.column = ends_row ? 0u : walk.column;
    walk.left--;
}

#endif
