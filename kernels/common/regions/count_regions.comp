#version 450
// Saves each box's rectangle, and counts a block's boxes in each region.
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

void main() {
    if (group_index() == 0u && gl_LocalInvocationIndex == 0u)
        taken = Taken(0u, region_count());
    if (!begin_block())
        return;
    uint rectangles[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        rectangles[i] = load_rectangle(box_of(i));
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (place_of(i) < block_length)
            saved[block_start + place_of(i)] = rectangles[i];
    for (Window window = window_at(uvec2(0u)); window.size.y > 0u; window = window_after(window)) {
        for (uint cell = gl_LocalInvocationIndex; cell < cell_count(window); cell += WORKGROUP)
            cells[cell] = 0u;
        mark_block(window, rectangles, block_length);
        count_overlaps(window);
        for (uint cell = gl_LocalInvocationIndex; cell < cell_count(window); cell += WORKGROUP)
            runs[run_at(window, cell)] = cells[cell];
    }
}
