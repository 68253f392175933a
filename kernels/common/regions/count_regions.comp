#version 450
// Saves each box's rectangle, and counts a span's boxes in each region.
#include "coarse.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) writeonly buffer Rectangles { uint saved[]; };
layout(binding = 2) writeonly buffer Runs { uint runs[]; };
layout(binding = 3) writeonly buffer Totals { Taken taken; };

#if HAS_ORDER
layout(binding = 4) readonly buffer Packed { uint unordered[]; };
layout(binding = 5) readonly buffer Order { uint order[]; };

uint load_rectangle(uint box) {
    return unordered[order[box]];
}
#else
layout(binding = 4) readonly buffer Boxes { vec4 boxes[]; };

uint load_rectangle(uint box) {
    return pack_rectangle(rectangle_of(boxes[box]));
}
#endif

void count_block(Window window, uint first) {
    uint rectangles[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        rectangles[i] = load_rectangle(box_of(first, i));
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (first + place_of(i) < span_end)
            saved[first + place_of(i)] = rectangles[i];
    mark_block(window, rectangles, span_end - first);
    count_overlaps(window);
}

void main() {
    if (group_index() == 0u && gl_LocalInvocationIndex == 0u)
        taken = Taken(0u, region_count());
    if (!begin_span())
        return;
    for (Window window = window_at(uvec2(0u)); window.cells > 0u; window = window_after(window)) {
        for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP)
            cells[cell] = 0u;
        for (uint first = span_start; first < span_end; first += BLOCK)
            count_block(window, first);
        for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP)
            runs[run_at(window, cell)] = cells[cell];
    }
}
