// grid.glsl for a dynamic method. Whatever the block holds, the count stays within `max_n` and the
// grid within `max_tiles`. The including shader declares those two first, as push constants.
#ifndef BOUNDED_GRID_GLSL
#define BOUNDED_GRID_GLSL

uvec2 grid_dims();
#define GRID_DIMS grid_dims()
#include "grid.glsl"

uvec2 grid_dims() {
    uint columns = clamp(grid.dims.x, 1u, max_tiles);
    return uvec2(columns, clamp(grid.dims.y, 1u, max_tiles / columns));
}

uint feature_count() {
    return min(grid.n, max_n);
}

#endif
