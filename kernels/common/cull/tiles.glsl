// The tiles of all layers, layer after layer. Each range starts where the one before it ends.
#ifndef CULL_TILES_GLSL
#define CULL_TILES_GLSL
#include "dispatch.glsl"
#include "view.glsl"

struct Range {
    uint start;
    uint count;
};

layout(binding = 4) readonly buffer TileBounds { vec4 tile_bounds[]; };
layout(binding = 5) readonly buffer TileRanges { Range tile_ranges[]; };

uint tile_count() {
    return uint(tile_bounds.length());
}

// What this workgroup has to test, in a dispatch of columns x rows x layers. A dispatch that had to
// be folded numbers the tiles in the same way, and its surplus workgroups get nothing.
Range range_of_workgroup() {
    uint tile = group_index();
    if (tile >= tile_count() || !meets_viewport(tile_bounds[tile]))
        return Range(0u, 0u);
    return tile_ranges[tile];
}

#endif
