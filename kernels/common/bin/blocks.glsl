// How the passes of a grouped scatter share out the input.
//
// Long blocks write long runs, but a small frame would fill few of them and leave most of the device
// idle. So a block is shortened, by whole ROWs, until about `wave` workgroups have one.
#ifndef BLOCKS_GLSL
#define BLOCKS_GLSL
#include "bundle.glsl"
// Only bin/split has pieces.
layout(push_constant) uniform Push { uint max_n, max_tiles, wave, most_pieces; };
#include "bounded_grid.glsl"

uint block_start, block_count;

uint block_length(const uint longest) {
    return clamp(DIVIDE_UP(feature_count(), wave * ROW) * ROW, ROW, longest);
}

// Even an empty frame has a first one.
uint used_blocks(const uint longest) {
    return max(DIVIDE_UP(feature_count(), block_length(longest)), 1u);
}

// False for a workgroup past the last block.
bool begin_block(const uint longest) {
    uint n = feature_count();
    block_start = group_index() * block_length(longest);
    block_count = min(n - block_start, block_length(longest));
    return block_start < max(n, 1u);
}

// The block's bundles, which come in whole stripes.
uint bundle_count() {
    return DIVIDE_UP(block_count, BUNDLE * BUNDLE_STRIDE) * BUNDLE_STRIDE;
}

// Where the ids of one of them are saved. Those past the end repeat the last.
uint saved_at(uint bundle) {
    return block_start / BUNDLE + min(bundle, max(bundle_count(), 1u) - 1u);
}

// A key is a tile id less its low FINE_BITS.
uint key_count() {
    return DIVIDE_UP(tile_count(), 1u << FINE_BITS);
}

uint run_at(uint key) {
    return group_index() * key_count() + key;
}

// bin/split keeps apart the counts of each slab of the input; otherwise there is one slab.
uint total_at(uint key) {
#if SLABS > 1
    return key * SLABS + (block_start >> (32 - FINE_BITS));
#else
    return key;
#endif
}

#endif
