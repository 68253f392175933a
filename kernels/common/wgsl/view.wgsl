// The cull's inputs, at bindings 0 to 3, and its tests.
#include "wgsl/viewport.wgsl"

struct View {
    dims: vec2u,
    n: u32,
    viewport: vec4f, // min x, min y, max x, max y
}

struct Range {
    start: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> tile_bounds: array<vec4f>;
@group(0) @binding(2) var<storage> tile_ranges: array<Range>;
@group(0) @binding(3) var<storage> primitives: array<vec4f>;

fn tile_count(layers: u32) -> u32 {
    return min(view.dims.x * view.dims.y * layers, arrayLength(&tile_bounds));
}

// Cut to the primitives that there are.
fn range_of(tile: u32) -> Range {
    let count = min(view.n, arrayLength(&primitives));
    let start = min(tile_ranges[tile].start, count);
    return Range(start, min(tile_ranges[tile].count, count - start));
}

fn meets_view(box: vec4f) -> bool {
    return box_meets(box, view.viewport);
}

fn in_view(point: vec2f) -> bool {
    return meets_view(point.xyxy);
}
