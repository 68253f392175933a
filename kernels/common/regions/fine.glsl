// The second level: a workgroup takes a chunk of a region's list, and its cells are the region's
// tiles.
#ifndef REGIONS_FINE_GLSL
#define REGIONS_FINE_GLSL
#define CELL uvec2(1u)
#include "overlaps.glsl"
layout(binding = 1) readonly buffer Rectangles { uint saved[]; };
layout(binding = 2) readonly buffer Totals { Taken taken; };
layout(binding = 3) readonly buffer Work { Chunk work[]; };
layout(binding = 4) readonly buffer Records { Record records[]; };

// The including shader defines this.
void take_chunk(uint number, Chunk chunk, Window window);

// A block is loaded while the one before it is worked on. Places past the end repeat the last.
void load_rectangles(Chunk chunk, uint done, inout uint rectangles[ITEMS]) {
    if (done >= chunk.count)
        return;
    uint first = chunk.first + done, last = chunk.count - done - 1u;
    if (first >= max_n)
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            rectangles[i] = records[first - max_n + min(place_of(i), last)].x;
    else
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            rectangles[i] = saved[first + min(place_of(i), last)];
}

void main() {
    uint end = group_index() < chunk_groups ? min(taken.chunks, max_chunks) : 0u;
    for (uint number = group_index(); number < end; number += chunk_groups) {
        Chunk chunk = work[number];
        take_chunk(number, chunk, Window(corner_of(chunk.region), REGION, REGION_TILES));
    }
}

#endif
