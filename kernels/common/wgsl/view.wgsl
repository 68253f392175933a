// The cull's inputs, at bindings 0 to 3, and its tests. Edges count, and a NaN fails.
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

fn meets_view(box: vec4f) -> bool {
    return all(vec4f(box.xy, view.viewport.xy) <= vec4f(view.viewport.zw, box.zw));
}

fn in_view(point: vec2f) -> bool {
    return meets_view(point.xyxy);
}
