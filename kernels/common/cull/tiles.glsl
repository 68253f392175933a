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

// At least 1, so that some workgroup always has a tile.
uint tile_count() {
    return clamp(view.dims.x * view.dims.y * LAYERS, 1u, uint(tile_bounds.length()));
}

// Cut to the primitives that there are.
Range range_of(uint tile) {
    Range range = tile_ranges[tile];
    uint start = min(range.start, primitive_count());
    return Range(start, min(range.count, primitive_count() - start));
}

// What this workgroup has to test, in a dispatch of one for each tile of the largest grid.
Range range_of_workgroup() {
    uint tile = group_index();
    if (tile >= tile_count() || !box_meets(tile_bounds[tile], view.viewport))
        return Range(0u, 0u);
    return range_of(tile);
}

#endif
