// Skips a tile that is out of view, and otherwise tests each of its primitives.
#include "wgsl/dispatch.wgsl" // Dispatch and group_index()
#include "wgsl/view.wgsl"     // the inputs at bindings 0 to 3, meets_view() and in_view()

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(4) var<storage, read_write> survivors: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let tile = group_index(dispatch);
    if tile >= arrayLength(&tile_ranges) || !meets_view(tile_bounds[tile]) {
        return;
    }
    let range = tile_ranges[tile];
    for (var i = me; i < range.count; i += WORKGROUP) {
        let primitive = primitives[range.start + i];
        if in_view(primitive.xy) {
            survivors[atomicAdd(&total, 1u)] = primitive;
        }
    }
}
