#version 450
// Groups a block of saved tile ids, and writes the features' indices.
#include "blocks.glsl"
#include "group.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Saved { Ids saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) buffer Cursor { uint cursor[]; };
layout(binding = 4) writeonly buffer Binned { uint binned[]; };
layout(binding = 5) readonly buffer Counts { uint counts[]; };
layout(binding = 6) writeonly buffer Starts { uint starts[]; };
#include "tiles.glsl"

uint reserve(uint tile, uint count) {
#ifdef IN_ORDER // each block has cursors of its own
    return cursor[run_at(tile)];
#else
    return atomicAdd(cursor[tile], count);
#endif
}

uint staged_word(uint item, uint tile) {
    return place_in_block(item) << SLOT_SHIFT | tile;
}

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
