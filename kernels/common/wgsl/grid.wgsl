struct Grid {
    origin: vec2f,
    inv_size: vec2f,
    dims: vec2u,
    n: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;

// A NaN goes to cell 0. That is tested on the bits, because a browser may assume that no float that
// it compares is a NaN. Negative floats have larger bits than infinity.
fn cell_of(point: vec2f) -> vec2u {
    const INFINITY_BITS = vec2u(0x7f800000u);
    let bits = bitcast<vec2u>((point - grid.origin) * grid.inv_size);
    let last = bitcast<vec2u>(vec2f(grid.dims - 1u));
    return vec2u(bitcast<vec2f>(min(select(bits, vec2u(), bits > INFINITY_BITS), last)));
}

fn tile_of(point: vec2f) -> u32 {
    let cell = cell_of(point);
    return cell.y * grid.dims.x + cell.x;
}
