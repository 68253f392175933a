#include "wgsl/dispatch.wgsl"
#include "wgsl/view.wgsl"

override WORKGROUP: u32;
override LAYERS: u32;

@group(0) @binding(4) var<storage, read_write> survivors: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let tile = group_index(dispatch);
    if tile >= tile_count(LAYERS) || !meets_view(tile_bounds[tile]) {
        return;
    }
    let range = range_of(tile);
    for (var at = me; at < range.count; at += WORKGROUP) {
        let primitive = primitives[range.start + at];
        if in_view(primitive.xy) {
            let slot = atomicAdd(&total, 1u);
            if slot < arrayLength(&survivors) { // unless ranges overlap
                survivors[slot] = primitive;
            }
        }
    }
}
