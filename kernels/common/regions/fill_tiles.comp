#version 450
// Appends a chunk's boxes to the lists of the tiles that they touch.
#include "fine.glsl"
#define Overlap uint
#include "expand.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 5) readonly buffer Earlier { uint earlier[]; };
layout(binding = 6) readonly buffer Starts { uint starts[]; };
layout(binding = 7) writeonly buffer Binned { uint binned[]; };
layout(binding = 8) readonly buffer Order { uint order[]; };

uint first_record;

// For a region that has no list.
uint index_of_box(uint box) {
#if HAS_ORDER
    return order[box];
#else
    return box;
#endif
}

uint load_overlap(uint place) {
    uint record = first_record + place;
    return first_record >= max_n ? records[record - max_n].y : index_of_box(record);
}

void write_overlap(uint position, uint index) {
    if (position < capacity)
        binned[position] = index;
}

void take_chunk(uint number, Chunk chunk, Window window) {
    uint rectangles[ITEMS], tile;
    load_rectangles(chunk, 0u, rectangles);
    for (uint cell = gl_LocalInvocationIndex; cell < REGION_TILES; cell += WORKGROUP) {
        uint start = find_tile(window.corner, cell, tile) ? starts[tile] : 0u;
        cells[cell] = start + earlier[number * REGION_TILES + cell];
    }
    for (uint done = 0u; done < chunk.count; done += BLOCK) {
        first_record = chunk.first + done;
        mark_block(window, rectangles, chunk.count - done);
        load_rectangles(chunk, done + BLOCK, rectangles);
        expand_block(window);
    }
}
