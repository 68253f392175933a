#version 450
// Counts a chunk's boxes in each tile of its region.
#include "fine.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 5) writeonly buffer Shares { uint shares[]; };

void take_chunk(uint number, Chunk chunk, Window window) {
    uint next[ITEMS];
    load_rectangles(chunk, 0u, next);
    for (uint cell = gl_LocalInvocationIndex; cell < REGION_TILES; cell += WORKGROUP)
        cells[cell] = 0u;
    for (uint done = 0u; done < chunk.count; done += BLOCK) {
        uint rectangles[ITEMS] = next;
        load_rectangles(chunk, done + BLOCK, next);
        mark_block(window, rectangles, chunk.count - done);
        count_overlaps(window, 0u);
    }
    for (uint cell = gl_LocalInvocationIndex; cell < REGION_TILES; cell += WORKGROUP)
        shares[number * REGION_TILES + cell] = cells[cell];
}
