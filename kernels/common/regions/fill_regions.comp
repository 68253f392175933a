#version 450
// Appends a span's boxes to the lists of the regions that they touch.
#include "coarse.glsl"
#include "expand.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Rectangles { uint saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) writeonly buffer Indices { uint indices[]; };
layout(binding = 4) readonly buffer Order { uint order[]; };

uint block_start;

void write_overlap(uint position, uint place) {
#if HAS_ORDER
    uint index = order[block_start + place];
#else
    uint index = block_start + place;
#endif
    uint rectangle = saved[block_start + place];
    if (position < max_records) {
        saved[max_n + position] = rectangle;
        indices[position] = index;
    }
}

void load_block(uint first, inout uint rectangles[ITEMS]) {
    if (first < span_end)
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            rectangles[i] = saved[box_of(first, i)];
}

void main() {
    if (!begin_span())
        return;
    for (Window window = window_at(uvec2(0u)); window.cells > 0u; window = window_after(window)) {
        uint rectangles[ITEMS];
        load_block(span_start, rectangles);
        for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP)
            cells[cell] = runs[run_at(window, cell)];
        for (block_start = span_start; block_start < span_end; block_start += BLOCK) {
            mark_block(window, rectangles, span_end - block_start);
            load_block(block_start + BLOCK, rectangles); // now, so that they arrive in time
            expand_block(window);
        }
    }
}
