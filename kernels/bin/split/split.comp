#version 450
// The first level: groups a block by bucket, and writes each feature's low bits above its index.
#include "bin/group.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Saved { Ids saved[]; };
layout(binding = 1) readonly buffer Runs { uint runs[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Halfway { uint halfway[]; };
layout(push_constant) uniform Push { uint n, last_bundle, buckets, slabs, slab_bits; };

const uint PLACE_BITS = 32u - TILE_BITS;

uint block_start;
Ids ids[BUNDLES];

uint run_of(uint bucket) {
    uint run = runs[group_index() * buckets + min(bucket, buckets - 1u)];
    return bucket < buckets ? run : 0u;
}

uint reserve(uint bucket, uint count) {
    return atomicAdd(cursor[bucket * slabs + (block_start >> slab_bits)], count);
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
    block_start = group_index() * BLOCK;
    if (block_start >= n)
        return;
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++) {
        ids[b] = saved[min(block_start / BUNDLE + bundle_in_block(b), last_bundle)];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[b * BUNDLE + i] = unpack_id(ids[b], i) >> FINE_BITS;
    }
    write_grouped(min(n - block_start, BLOCK));
}
