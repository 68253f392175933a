#include "wgsl/dispatch.wgsl"
#include "wgsl/grid.wgsl"

override WORKGROUP: u32;

@group(0) @binding(1) var<storage> points: array<vec2f>;
// A word for each tile: its count in the first pass, and its next free slot in the second.
@group(0) @binding(2) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn count(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if feature < grid.n {
        atomicAdd(&counters[tile_of(points[feature])], 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn scatter(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if feature < grid.n {
        binned[atomicAdd(&counters[tile_of(points[feature])], 1u)] = feature;
    }
}
