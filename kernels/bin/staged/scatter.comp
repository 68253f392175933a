#version 450
// Groups a block of saved tile ids, and writes the features' indices.
#include "bin/blocks.glsl"
#include "bin/group.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Saved { Ids saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) buffer Cursor { uint cursor[]; };
layout(binding = 4) writeonly buffer Binned { uint binned[]; };
layout(binding = 5) readonly buffer Counts { uint counts[]; };
layout(binding = 6) writeonly buffer Starts { uint starts[]; };

uint run_of(uint tile) {
    uint run = runs[run_at(min(tile, tile_count() - 1u))];
    return tile < tile_count() ? run : 0u;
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
    uint total = counts[min(tile, tile_count() - 1u)];
    return tile < tile_count() ? total : 0u;
}

void found_start(uint tile, uint start) {
    if (block_start == 0u && tile < tile_count())
        starts[tile] = start;
}
#endif

void main() {
    if (!begin_block(BLOCK))
        return;
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++) {
        Ids ids = saved[saved_at(bundle_in_block(b))];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[b * BUNDLE + i] = unpack_id(ids, i);
    }
    write_grouped(block_count);
}
