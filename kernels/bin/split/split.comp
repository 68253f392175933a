#version 450
// The first level: groups a block by bucket, and writes each feature's low bits above its index.
// The first few workgroups also list the pieces for the second level, which saves a pass.
#include "bin/blocks.glsl"
#include "bin/group.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Saved { Ids saved[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) buffer Cursor { uint cursor[]; };
layout(binding = 4) writeonly buffer Halfway { uint halfway[]; };
layout(binding = 5) readonly buffer Sizes { uint sizes[]; };
layout(binding = 6) writeonly buffer Pieces { Piece pieces[]; };
#include "list_pieces.glsl"

uint run_of(uint bucket) {
    uint run = runs[run_at(min(bucket, key_count() - 1u))];
    return bucket < key_count() ? run : 0u;
}

uint reserve(uint bucket, uint count) {
    uint in_earlier_slabs = SLABS > 1 ? measure_segments(bucket, block_start >> INDEX_BITS).x : 0u;
    return in_earlier_slabs + atomicAdd(cursor[total_at(bucket)], count);
}

uint total_of(uint bucket) {
    return measure_bucket(bucket).x;
}

void found_start(uint bucket, uint start) {}

void write_halfway(uint position, uint tile, uint place) {
    halfway[position] = tile << INDEX_BITS | ((block_start & INDEX_MASK) + place);
}

#if STAGES_IDS
const uint PLACE_BITS = 16u;

Ids ids[BUNDLES];

uint staged_word(uint item, uint bucket) {
    return unpack_id(ids[item / BUNDLE], item % BUNDLE) << PLACE_BITS | place_in_block(item);
}

uint key_in(uint word) {
    return word >> (PLACE_BITS + FINE_BITS);
}

void emit(uint position, uint word) {
    write_halfway(position, word >> PLACE_BITS, word & ((1u << PLACE_BITS) - 1u));
}
#else
// A tile id and a place in the block do not fit one word, so the id is read again, from the cache.
uint staged_word(uint item, uint bucket) {
    return place_in_block(item) << SLOT_SHIFT | bucket;
}

uint key_in(uint word) {
    return word & BELOW_SLOT;
}

void emit(uint position, uint word) {
    uint place = word >> SLOT_SHIFT, member = place / BUNDLE_STRIDE % BUNDLE;
    uint bundle = place / (BUNDLE * BUNDLE_STRIDE) * BUNDLE_STRIDE + place % BUNDLE_STRIDE;
    uint tile = saved[block_start / BUNDLE + bundle].vectors[member / 4u][member % 4u];
    write_halfway(position, tile, place);
}
#endif

void main() {
    if (group_index() * WORKGROUP < most_pieces)
        list_pieces();
    if (!begin_block(BLOCK))
        return;
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++) {
        Ids loaded = saved[saved_at(bundle_in_block(b))];
#if STAGES_IDS
        ids[b] = loaded;
#endif
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[b * BUNDLE + i] = unpack_id(loaded, i) >> FINE_BITS;
    }
    write_grouped(block_count);
}
