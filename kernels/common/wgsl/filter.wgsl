// The filter's inputs, at bindings 0 to 3, and its test.
#include "wgsl/viewport.wgsl"

struct Query {
    viewport: vec4f, // min x, min y, max x, max y
    class_mask: u32,
    n: u32,
}

// The part of the input that is bound. It is all of it, unless that is more than a binding holds.
struct Chunk {
    first: u32, // the index of its first feature in the whole input
    count: u32,
}

@group(0) @binding(0) var<uniform> query: Query;
@group(0) @binding(1) var<uniform> chunk: Chunk;
@group(0) @binding(2) var<storage> boxes: array<vec4f>;
@group(0) @binding(3) var<storage> attrs: array<u32>;

fn chunk_count() -> u32 {
    return min(max(query.n, chunk.first) - chunk.first, chunk.count);
}

struct Feature {
    box: vec4f,
    attr: u32,
}

fn load(at: u32) -> Feature {
    return Feature(boxes[at], attrs[at]);
}

fn keeps(feature: Feature) -> bool {
    return box_meets(feature.box, query.viewport) & ((feature.attr & query.class_mask) != 0u);
}
