#version 450
// Saves each box's rectangle, and counts a span's boxes in each region.
#include "cargo.glsl"
#include "coarse.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Rectangles { uint saved[]; }; // with HAS_CARGO, at first the cargo
layout(binding = 2) writeonly buffer Runs { uint runs[]; };
layout(binding = 3) writeonly buffer Totals { Taken taken; };
layout(binding = 4) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 5) readonly buffer Order { uint order[]; };

uint rectangles[ITEMS];

// Each step sends all of its loads together. Where the cargo will do, they are all of one box.
void load_block(uint first) {
    uint indices[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
#if HAS_ORDER
        indices[i] = order[box_of(first, i)];
#else
        indices[i] = box_of(first, i);
#endif
#if HAS_CARGO
        rectangles[i] = first + place_of(i) < span_end ? saved[first + place_of(i)] : 0u;
#else
        rectangles[i] = LARGE;
#endif
    }
    vec4 loaded[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        loaded[i] = boxes[rectangles[i] == LARGE ? indices[i] : 0u];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint whole = pack_rectangle(rectangle_of(loaded[i]));
        rectangles[i] = rectangles[i] == LARGE ? whole : rectangle_in(rectangles[i]);
    }
}

void count_rectangle(Window window, uint rectangle) {
    uvec4 edges = edges_in(window, rectangle);
    uvec2 size = edges.zw - edges.xy;
    uint row_start = edges.y * window.size.x + edges.x, column = 0u;
    [[dont_unroll]] for (uint left = size.x * size.y; left > 0u; left--) {
        atomicAdd(cells[row_start + column], 1u);
        bool ends_row = ++column == size.x;
        row_start += ends_row ? window.size.x : 0u;
        column = ends_row ? 0u : column;
    }
}

void count_block(Window window, uint first) {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (first + place_of(i) < span_end)
            count_rectangle(window, rectangles[i]);
}

// The first window saves the rectangles, and any others read them back.
void take_block(Window window, uint first) {
    bool is_first = window.corner == uvec2(0u);
    if (is_first)
        load_block(first);
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint box = first + place_of(i);
        if (box < span_end && is_first)
            saved[box] = rectangles[i];
        else if (box < span_end)
            rectangles[i] = saved[box];
    }
    count_block(window, first);
}

void main() {
    if (group_index() == 0u && gl_LocalInvocationIndex == 0u)
        taken = Taken(0u, region_count());
    if (!begin_span(group_index()))
        return;
    for (Window window = window_at(uvec2(0u)); window.cells > 0u; window = window_after(window)) {
        for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP)
            cells[cell] = 0u;
        barrier();
        for (uint first = span_start; first < span_end; first += BLOCK)
            take_block(window, first);
        barrier();
        for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP)
            runs[run_at(window, cell)] = cells[cell];
    }
}
