struct Grid {
    origin: vec2f,
    inv_size: vec2f,
    dims: vec2u,
    n: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;

// The comparison sends a NaN to cell 0, where max() need not.
fn cell_of(point: vec2f) -> vec2u {
    let cell = (point - grid.origin) * grid.inv_size;
    return vec2u(min(select(vec2f(0.0), cell, cell > vec2f(0.0)), vec2f(grid.dims - 1u)));
}

fn tile_of(point: vec2f) -> u32 {
    let cell = cell_of(point);
    return cell.y * grid.dims.x + cell.x;
}
