#ifndef GRID_GLSL
#define GRID_GLSL

layout(binding = 0) uniform Grid {
    vec2 origin;
    vec2 inv_size;
    uvec2 dims;
    uint n;
} grid;

// Every pass must give a point the same cell. `precise` stops the compiler from fusing the
// arithmetic in one pass and not in another. The clamp comes before the conversion, which is
// undefined out of range, and the comparison sends a NaN to cell 0, where max() need not.
uvec2 cell_of(vec2 point) {
    precise vec2 cell = (point - grid.origin) * grid.inv_size;
    cell = mix(vec2(0.0), cell, greaterThan(cell, vec2(0.0)));
    return uvec2(min(cell, vec2(grid.dims - 1u)));
}

uint tile_of(vec2 point) {
    uvec2 cell = cell_of(point);
    return cell.y * grid.dims.x + cell.x;
}

uint tile_count() {
    return grid.dims.x * grid.dims.y;
}

#endif
