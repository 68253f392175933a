#version 450
// Appends a chunk's boxes to the lists of the tiles that they touch.
#include "fine.glsl"
#include "expand.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) readonly buffer Earlier { uint earlier[]; };
layout(binding = 5) readonly buffer Starts { uint starts[]; };
layout(binding = 6) readonly buffer Indices { uint indices[]; };
layout(binding = 7) writeonly buffer Binned { uint binned[]; };
layout(binding = 8) readonly buffer Order { uint order[]; };

uint first_record;

uint index_of_box(uint box) {
#if HAS_ORDER
    return order[box];
#else
    return box;
#endif
}

void write_overlap(uint position, uint place) {
#if KEEPS
    uint index = stage[place];
#else
    uint index = first_record >= max_n ? indices[first_record - max_n + place] : index_of_box(first_record + place);
#endif
    if (position < capacity)
        binned[position] = index;
}

uint[ITEMS] load_indices(Chunk chunk, uint done) {
    uint loaded[ITEMS];
    if (chunk.first >= max_n) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            loaded[i] = indices[record_of(chunk, done, i) - max_n];
    } else {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            loaded[i] = index_of_box(record_of(chunk, done, i));
    }
    return loaded;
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
#if KEEPS
        uint loaded[ITEMS] = load_indices(chunk, done);
#endif
        mark_block(window, rectangles, chunk.count - done);
#if KEEPS
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            stage[place_of(i)] = loaded[i];
#endif
        load_rectangles(chunk, done + BLOCK, rectangles);
        expand_block(window);
    }
}
