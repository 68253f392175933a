#version 450
// Appends a block's boxes to the lists of the regions that they touch.
#include "coarse.glsl"
#include "expand.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Rectangles { uint saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) writeonly buffer Indices { uint indices[]; };
layout(binding = 4) readonly buffer Order { uint order[]; };

void write_overlap(uint position, uint place) {
    if (position >= max_records)
        return;
#if KEEPS >= 1
    uint rectangle = stage[place];
#else
    uint rectangle = saved[block_start + place];
#endif
#if !HAS_ORDER
    indices[position] = block_start + place;
#elif KEEPS == 2
    indices[position] = stage[BLOCK + place];
#else
    indices[position] = order[block_start + place];
#endif
    saved[max_n + position] = rectangle;
}

void main() {
    if (!begin_block())
        return;
    uint rectangles[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        rectangles[i] = saved[box_of(i)];
#if HAS_ORDER && KEEPS == 2
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        stage[BLOCK + place_of(i)] = order[box_of(i)];
#endif
    for (Window window = window_at(uvec2(0u)); window.size.y > 0u; window = window_after(window)) {
        for (uint cell = gl_LocalInvocationIndex; cell < cell_count(window); cell += WORKGROUP)
            cells[cell] = runs[run_at(window, cell)];
        mark_block(window, rectangles, block_length);
        expand_block(window);
    }
}
