// Counts the points in each tile.
#include "wgsl/dispatch.wgsl" // Dispatch and group_index()
#include "wgsl/grid.wgsl"     // `grid` at binding 0, cell_of() and tile_of()

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(1) var<storage> points: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if feature >= grid.n {
        return;
    }
    atomicAdd(&counts[tile_of(points[feature])], 1u);
}
