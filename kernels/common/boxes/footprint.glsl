// Walks the tiles that a box touches.
#ifndef BOXES_FOOTPRINT_GLSL
#define BOXES_FOOTPRINT_GLSL
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles, capacity; };
#include "bounded_grid.glsl"
#include "rectangle.glsl"

layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };

// A walk over them, row by row.
struct Footprint {
    uint tile;    // the current one
    uint left;    // how many remain, with the current one
    uint columns;
    uint column;  // of the current one, from the box's first
};

// Past the last box there is nothing to walk, but there must be a last box.
Footprint footprint_of(uint feature) {
    uvec4 rectangle = rectangle_of(boxes[min(feature, feature_count() - 1u)]);
    uvec2 first = rectangle.xy, size = rectangle.zw - first + 1u;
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
