// Tests one feature, and takes a slot for it with a global atomic.
#include "wgsl/dispatch.wgsl"
#include "wgsl/viewport.wgsl"

override WORKGROUP: u32;

struct Query {
    viewport: vec4f, // min x, min y, max x, max y
    class_mask: u32,
    n: u32,
}

@group(0) @binding(0) var<uniform> query: Query;
// These hold one chunk. It is all of the input, unless that is more than a binding holds.
@group(0) @binding(1) var<storage> boxes: array<vec4f>;
@group(0) @binding(2) var<storage> attrs: array<u32>;
@group(0) @binding(3) var<storage, read_write> survivors: array<u32>;
@group(0) @binding(4) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(5) var<uniform> chunk_start: u32;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let at = group_index(dispatch) * WORKGROUP + me;
    let feature = chunk_start + at;
    if at >= arrayLength(&boxes) || feature >= query.n {
        return;
    }
    if box_meets(boxes[at], query.viewport) & ((attrs[at] & query.class_mask) != 0u) {
        survivors[atomicAdd(&total, 1u)] = feature;
    }
}
