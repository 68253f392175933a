// Takes the next free slot of each tile. It must find the same tiles as the count did.
#include "wgsl/grid.wgsl" // `grid` at binding 0, cell_of() and tile_of()

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(1) var<storage> points: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> cursor: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let feature = id.x;
    if feature >= min(grid.n, arrayLength(&points)) {
        return;
    }
    let tile = min(tile_of(points[feature]), arrayLength(&cursor) - 1u); // whatever the grid
    binned[atomicAdd(&cursor[tile], 1u)] = feature;
}
