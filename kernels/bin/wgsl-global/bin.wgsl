#include "wgsl/dispatch.wgsl"
#include "wgsl/grid.wgsl"

override WORKGROUP: u32;

@group(0) @binding(1) var<storage> points: array<vec2f>;
// A word for each tile: its count in the first pass, and its next free slot in the second.
@group(0) @binding(2) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

// Whatever the block holds, these two keep within the buffers.
fn exists(feature: u32) -> bool {
    return feature < min(grid.n, arrayLength(&points));
}

fn tile_for(feature: u32) -> u32 {
    return min(tile_of(points[feature]), arrayLength(&counters) - 1u);
}

@compute @workgroup_size(WORKGROUP)
fn count(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if exists(feature) {
        atomicAdd(&counters[tile_for(feature)], 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn scatter(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if exists(feature) {
        binned[atomicAdd(&counters[tile_for(feature)], 1u)] = feature;
    }
}
