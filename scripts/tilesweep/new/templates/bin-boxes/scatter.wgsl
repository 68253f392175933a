// Takes the next free slot of each tile. It must find the same tiles as the count did.
#include "wgsl/floats.wgsl" // are_nan()
#include "wgsl/grid.wgsl"   // `grid` at binding 0, cell_of() and tile_of()

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(1) var<storage> boxes: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> cursor: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let feature = id.x;
    if feature >= min(grid.n, arrayLength(&boxes)) {
        return;
    }
    if any(grid.dims == vec2u()) || grid.dims.x > arrayLength(&cursor) / grid.dims.y {
        return; // no grid that the buffers were made for
    }
    let box = boxes[feature];
    let low = cell_of(box.xy);
    let high = select(max(cell_of(box.zw), low), low, are_nan(box.xy)); // a NaN takes one cell
    for (var row = low.y; row <= high.y; row++) {
        for (var column = low.x; column <= high.x; column++) {
            let slot = atomicAdd(&cursor[row * grid.dims.x + column], 1u);
            if slot < arrayLength(&binned) { // entries that do not fit are dropped
                binned[slot] = feature;
            }
        }
    }
}
