#version 450
// Groups a block of survivors by their saved tiles, and writes them in runs.
#include "bin/group.glsl"
#include "frame/survivors.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Tiles { uint tiles[]; };
layout(binding = 1) buffer Cursor { uint cursor[]; };
layout(binding = 4) writeonly buffer Binned { uint binned[]; };

// A staged word holds a place in the block, above its tile.
const uint TILE_BITS = 16u, TILE_MASK = (1u << TILE_BITS) - 1u;

uint block_start;

uint reserve(uint tile, uint count) {
    return atomicAdd(cursor[tile], count);
}

uint staged_word(uint item, uint tile) {
    return place_in_block(item) << TILE_BITS | tile;
}

uint key_in(uint word) {
    return word & TILE_MASK;
}

void emit(uint position, uint word) {
    binned[position] = survivors[block_start + (word >> TILE_BITS)];
}

void main() {
    block_start = group_index() * BLOCK;
    if (block_start >= survivor_count)
        return;
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        items[item] = tiles[min(block_start + place_in_block(item), survivor_count - 1u)];
    write_grouped(min(survivor_count - block_start, BLOCK));
}
