// Skips a tile that is out of view, and otherwise tests each of its primitives.
#include "wgsl/view.wgsl" // the inputs at bindings 0 to 3, and the functions below

override WORKGROUP: u32; // from the plan's defines
override LAYERS: u32;

@group(0) @binding(4) var<storage, read_write> survivors: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) me: u32) {
    let tile = group.x;
    if tile >= tile_count(LAYERS) || !meets_view(tile_bounds[tile]) {
        return;
    }
    let range = range_of(tile);
    for (var i = me; i < range.count; i += WORKGROUP) {
        let primitive = primitives[range.start + i];
        if in_view(primitive.xy) {
            let slot = atomicAdd(&total, 1u);
            if slot < arrayLength(&survivors) { // unless ranges overlap
                survivors[slot] = primitive;
            }
        }
    }
}
