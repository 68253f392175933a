#version 450
// The first level: groups a block by bucket, and writes each feature's low bits above its index.
#include "bin/blocks.glsl"
#include "bin/group.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Saved { Ids saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) buffer Cursor { uint cursor[]; };
layout(binding = 4) writeonly buffer Halfway { uint halfway[]; };

const uint PLACE_BITS = 32u - TILE_BITS;

Ids ids[BUNDLES];

uint run_of(uint bucket) {
    uint run = runs[run_at(min(bucket, key_count() - 1u))];
    return bucket < key_count() ? run : 0u;
}

uint reserve(uint bucket, uint count) {
    return atomicAdd(cursor[total_at(bucket)], count);
}

uint staged_word(uint item, uint bucket) {
    return unpack_id(ids[item / BUNDLE], item % BUNDLE) << PLACE_BITS | place_in_block(item);
}

uint key_in(uint word) {
    return word >> (PLACE_BITS + FINE_BITS);
}

void emit(uint position, uint word) {
    uint index = (block_start & ((1u << slab_bits) - 1u)) + (word & ((1u << PLACE_BITS) - 1u));
    halfway[position] = word >> PLACE_BITS << INDEX_BITS | index;
}

void main() {
    if (!begin_block(BLOCK))
        return;
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++) {
        ids[b] = saved[saved_at(bundle_in_block(b))];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[b * BUNDLE + i] = unpack_id(ids[b], i) >> FINE_BITS;
    }
    write_grouped(block_count);
}
