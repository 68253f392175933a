#version 450
// As private.comp, into one page of the list. Each block notes the run that it reserved. For a
// later page, the blocks whose runs reach it test their features again, and rank them as before.
#include "append.glsl"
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

uint block_index() {
    return chunk.first / BLOCK + group_index();
}

uint reserve(uint count) {
#if FIRST_PAGE
    uint first_slot = atomicAdd(total, count);
    runs[block_index()] = Run(first_slot, count);
    return first_slot;
#else
    return runs[block_index()].first_slot;
#endif
}

void main() {
    uint count = chunk_count();
    if (block_start() >= count)
        return;
#if !FIRST_PAGE
    Run run = runs[block_index()];
    if (!touches_page(run.first_slot, run.count))
        return;
#endif
    uint places[ITEMS] = item_places(count);
    append(test_items(places, count), places);
}
