// The first level: a workgroup takes a block of boxes, and its cells are the regions. They fit one
// window unless the grid is very long or tall.
#ifndef REGIONS_COARSE_GLSL
#define REGIONS_COARSE_GLSL
#define CELL REGION
#include "overlaps.glsl"

uint block_start, block_length;

// False for a workgroup past the last block.
bool begin_block() {
    block_start = group_index() * BLOCK;
    block_length = min(feature_count() - block_start, BLOCK);
    return block_start < feature_count();
}

// Places past the end repeat the last box, so that no load needs a branch.
uint box_of(uint item) {
    return block_start + min(place_of(item), block_length - 1u);
}

Window window_at(uvec2 corner) {
    uvec2 dims = region_dims();
    uint columns = min(dims.x, LINES - min(dims.y, LINES / 2u));
    return Window(corner, min(uvec2(columns, LINES - columns), dims - corner));
}

// Past the last window, one without cells.
Window window_after(Window window) {
    uvec2 end = window.corner + window.size;
    return window_at(end.x < region_dims().x ? uvec2(end.x, window.corner.y) : uvec2(0u, end.y));
}

// Where the table of runs has this block's entry for a cell.
uint run_at(Window window, uint cell) {
    uvec2 place = window.corner + uvec2(cell % window.size.x, cell / window.size.x);
    uint region = place.y * region_dims().x + place.x;
    return region * DIVIDE_UP(feature_count(), BLOCK) + group_index();
}

#endif
