// Takes the next free slot of each tile. It must find the same tiles as the count did.
#include "wgsl/dispatch.wgsl" // Dispatch and group_index()
#include "wgsl/grid.wgsl"     // `grid` at binding 0, cell_of() and tile_of()

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(1) var<storage> boxes: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> cursor: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if feature >= grid.n {
        return;
    }
    let box = boxes[feature];
    let low = cell_of(box.xy);
    let high = select(low, cell_of(box.zw), box.xy <= box.zw); // a NaN takes one cell
    for (var row = low.y; row <= high.y; row++) {
        for (var column = low.x; column <= high.x; column++) {
            binned[atomicAdd(&cursor[row * grid.dims.x + column], 1u)] = feature;
        }
    }
}
