// Tests one feature, and appends its index if it survives.
#include "wgsl/dispatch.wgsl" // Dispatch and group_index()

override WORKGROUP: u32; // from the plan's defines

struct Query {
    viewport: vec4f, // min x, min y, max x, max y
    class_mask: u32,
    n: u32,
}

@group(0) @binding(0) var<uniform> query: Query;
@group(0) @binding(1) var<storage> points: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> survivors: array<u32>;
@group(0) @binding(3) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if feature >= query.n {
        return;
    }
    let point = points[feature];
    if all(point >= query.viewport.xy) && all(point <= query.viewport.zw) {
        survivors[atomicAdd(&total, 1u)] = feature;
    }
}
