#version 450
// Appends a span's boxes to the lists of the regions that they touch.
#include "coarse.glsl"
#define Overlap Record
#include "expand.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Rectangles { uint saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) writeonly buffer Records { Record records[]; };
layout(binding = 4) readonly buffer Order { uint order[]; };

uint block_start;

Record load_overlap(uint place) {
#if HAS_ORDER
    return Record(saved[block_start + place], order[block_start + place]);
#else
    return Record(saved[block_start + place], block_start + place);
#endif
}

void write_overlap(uint position, Record record) {
    if (position < max_records)
        records[position] = record;
}

void load_block(uint first, inout uint rectangles[ITEMS]) {
    if (first < span_end)
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            rectangles[i] = saved[box_of(first, i)];
}

void fill_window(Window window) {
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

Window band_of(Window window, uint band, uint bands) {
    uint first = window.size.y * band / bands, rows = window.size.y * (band + 1u) / bands - first;
    return Window(window.corner + uvec2(0u, first), uvec2(window.size.x, rows), window.size.x * rows);
}

// In depth order the first spans have the largest boxes, and all else would wait for them. So each
// of the first LEADS spans has BANDS workgroups, which share out its rows.
void main() {
    uint group = group_index(), bands = group < LEADS * BANDS ? BANDS : 1u;
    if (!begin_span(group < LEADS * BANDS ? group / BANDS : group - LEADS * (BANDS - 1u)))
        return;
    for (Window window = window_at(uvec2(0u)); window.cells > 0u; window = window_after(window))
        fill_window(band_of(window, group % bands, bands));
}
