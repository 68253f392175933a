#version 450
// Groups a block of saved tile ids, and writes the features' indices.
#include "bin/group.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Saved { Ids saved[]; };
layout(binding = 1) readonly buffer Runs { uint runs[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };
layout(binding = 4) readonly buffer Counts { uint counts[]; };
layout(binding = 5) writeonly buffer Starts { uint starts[]; };
layout(push_constant) uniform Push { uint n, tiles, last_bundle; };

uint block_start;

uint run_of(uint tile) {
    uint run = runs[group_index() * tiles + min(tile, tiles - 1u)];
    return tile < tiles && n > 0u ? run : 0u;
}

uint reserve(uint tile, uint count) {
    return atomicAdd(cursor[tile], count);
}

uint staged_word(uint item, uint tile) {
    return place_in_block(item) << SLOT_SHIFT | tile;
}

uint key_in(uint word) {
    return word & BELOW_SLOT;
}

void emit(uint position, uint word) {
    binned[position] = block_start + (word >> SLOT_SHIFT);
}

#if SCANS_TOTALS
uint total_of(uint tile) {
    uint total = counts[min(tile, tiles - 1u)];
    return tile < tiles ? total : 0u;
}

void found_start(uint tile, uint start) {
    if (block_start == 0u && tile < tiles)
        starts[tile] = start;
}
#endif

void main() {
    block_start = group_index() * BLOCK;
    if (block_start >= max(n, 1u))
        return;
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++) {
        Ids ids = saved[min(block_start / BUNDLE + bundle_in_block(b), last_bundle)];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[b * BUNDLE + i] = unpack_id(ids, i);
    }
    write_grouped(min(n - block_start, BLOCK));
}
