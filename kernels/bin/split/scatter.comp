#version 450
// The second level: groups one piece by tile, and writes the features' indices.
#include "bin/group.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Pieces { Piece pieces[]; };
layout(binding = 1) readonly buffer Halfway { uint halfway[]; };
layout(binding = 2) readonly buffer Runs { uint runs[]; };
layout(binding = 3) buffer Counts { uint counts[]; };
layout(binding = 4) writeonly buffer Starts { uint starts[]; };
layout(binding = 5) buffer Cursor { uint cursor[]; };
layout(binding = 6) writeonly buffer Binned { uint binned[]; };
layout(binding = 7) readonly buffer Sizes { uint sizes[]; };
layout(push_constant) uniform Push { uint most_pieces, max_tiles; };

Piece piece;
uint words[ITEMS];

uint tile_for(uint key) {
    return bucket_of(piece) << FINE_BITS | key;
}

bool is_tile(uint key) {
    return key < 1u << FINE_BITS && tile_for(key) < max_tiles;
}

uint total_of(uint key) {
    if (is_whole_bucket(piece))
        return by_key[key];
    return is_tile(key) ? counts[tile_for(key)] : 0u;
}

void found_start(uint key, uint start) {
    if ((piece.size & OPENS_BUCKET) != 0u && is_tile(key))
        starts[tile_for(key)] = piece.bucket_start + start;
}

uint run_of(uint key) {
    return is_tile(key) ? runs[group_index() << FINE_BITS | key] : 0u;
}

uint reserve(uint key, uint count) {
    return piece.bucket_start + atomicAdd(cursor[tile_for(key)], count);
}

uint staged_word(uint item, uint key) {
    return words[item];
}

uint key_in(uint word) {
    return word >> INDEX_BITS;
}

void emit(uint position, uint word) {
    binned[position] = slab_of(piece) << INDEX_BITS | (word & INDEX_MASK);
}

#include "whole_bucket.glsl"

void main() {
    if (group_index() >= most_pieces)
        return;
    piece = pieces[group_index()];
    if (piece.size == 0u)
        return;
    uint count = count_of(piece), last = max(piece.begin + count, 1u) - 1u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        words[i] = halfway[min(piece.begin + place_in_block(i), last)];
        items[i] = key_in(words[i]);
    }
    if (is_whole_bucket(piece))
        write_bucket(count);
    else
        write_grouped(count);
}
