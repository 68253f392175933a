#version 450
// Groups a block by anchor, and writes the boxes' records.
#include "bin/blocks.glsl"
#include "bin/group.glsl"
#include "record.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Saved { Ids saved[]; };
layout(binding = 2) readonly buffer Sizes { uvec2 sizes[]; };
layout(binding = 3) readonly buffer Runs { uint runs[]; };
layout(binding = 4) buffer Cursor { uint cursor[]; };
layout(binding = 5) writeonly buffer Records { uint records[]; };

uvec2 own_sizes[BUNDLES];

uint run_of(uint anchor) {
    uint run = runs[run_at(min(anchor, tile_count() - 1u))];
    return anchor < tile_count() ? run : 0u;
}

uint reserve(uint anchor, uint count) {
    return atomicAdd(cursor[anchor], count);
}

// The record, with the box's place in the block for its index, above the anchor.
uint staged_word(uint item, uint anchor) {
    uint size = own_sizes[item / BUNDLE][item % BUNDLE / 4u] >> item % 4u * 8u & 0xffu;
    return ((place_in_block(item) << SIZE_BITS) + size << ANCHOR_BITS) + anchor;
}

uint key_in(uint word) {
    return word & ((1u << ANCHOR_BITS) - 1u);
}

void emit(uint position, uint word) {
    records[position] = (block_start << SIZE_BITS) + (word >> ANCHOR_BITS);
}

void main() {
    if (!begin_block(BLOCK))
        return;
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++) {
        Ids ids = saved[saved_at(bundle_in_block(b))];
        own_sizes[b] = sizes[saved_at(bundle_in_block(b))];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[b * BUNDLE + i] = unpack_id(ids, i);
    }
    write_grouped(block_count);
}
