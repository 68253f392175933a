// Tests one feature, and appends its index if it survives.
#include "wgsl/viewport.wgsl" // box_meets()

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
fn main(@builtin(global_invocation_id) id: vec3u) {
    let feature = id.x;
    if feature >= min(query.n, arrayLength(&points)) {
        return;
    }
    if box_meets(points[feature].xyxy, query.viewport) {
        survivors[atomicAdd(&total, 1u)] = feature;
    }
}
