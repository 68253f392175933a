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
    if (position < capacity)
#if KEEPS
        binned[position] = stage[place];
#else
        binned[position] = first_record >= max_n ? indices[first_record - max_n + place] : index_of_box(first_record + place);
#endif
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
    for (uint done = 0u; done < chunk.count; done += BLOCK) {
        first_record = chunk.first + done;
        uint rectangles[ITEMS] = load_rectangles(chunk, done), tile;
#if KEEPS
        uint loaded[ITEMS] = load_indices(chunk, done);
#endif
        if (done == 0u)
            for (uint cell = gl_LocalInvocationIndex; cell < REGION_TILES; cell += WORKGROUP)
                cells[cell] = earlier[number * REGION_TILES + cell] +
                              (find_tile(window.corner, cell, tile) ? starts[tile] : 0u);
        mark_block(window, rectangles, chunk.count - done);
#if KEEPS
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            stage[place_of(i)] = loaded[i];
#endif
        expand_block(window);
    }
}
