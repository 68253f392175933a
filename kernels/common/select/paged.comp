#version 450
// As private.comp, into one page of the list. Each block notes the run that it reserved. For a
// later page, the blocks whose runs reach it test their features again, and rank them as before.
#include "append.glsl"
#include "rounds.glsl"
layout(local_size_x = WORKGROUP) in;

struct Run {
    uint first_slot;
    uint count;
};
#if FIRST_PAGE
layout(binding = 4) buffer Runs { uint total; Run runs[]; };
#else
layout(binding = 4) readonly buffer Runs { uint total; Run runs[]; };
#endif

uint block; // the current one, among those of all chunks

uint reserve(uint count) {
#if FIRST_PAGE
    uint first_slot = atomicAdd(total, count);
    runs[block] = Run(first_slot, count);
    return first_slot;
#else
    return runs[block].first_slot;
#endif
}

void take_block(uint start, uint count) {
    block = (chunk.first + start) / BLOCK;
#if !FIRST_PAGE
    Run run = runs[block];
    if (!touches_page(run.first_slot, run.count))
        return;
#endif
    uint places[ITEMS] = item_places(start, count);
    append(test_items(places, start, count), places);
}
