// What group.glsl asks of a scatter whose keys are the tiles, and which stages a place in the block
// above a tile. The shader declares `runs`, `counts`, `starts` and `binned` first.

// The shader defines this: how many of the tile's features other blocks have claimed room for.
uint claim(uint tile, uint count);

uint run_of(uint tile) {
    uint run = runs[run_at(min(tile, tile_count() - 1u))];
    return tile < tile_count() ? run : 0u;
}

#ifdef FEW_BLOCKS
// With at most so many blocks, each adds up the others' runs itself. Then no counter needs a pass
// to reset it.
uint count_in_blocks(uint tile, uint end) {
    uint sum = 0u;
    [[unroll]] for (uint block = 0u; block < FEW_BLOCKS; block++) {
        uint run = runs[min(block, used_blocks(BLOCK) - 1u) * tile_count() + tile];
        sum += block < end ? run & BELOW_SLOT : 0u;
    }
    return sum;
}

uint count_of(uint tile) {
    return count_in_blocks(tile, used_blocks(BLOCK));
}

uint reserve(uint tile, uint count) {
    return count_in_blocks(tile, group_index());
}
#else
uint count_of(uint tile) {
    return counts[tile];
}

uint reserve(uint tile, uint count) {
    return claim(tile, count);
}
#endif

uint key_in(uint word) {
    return word & BELOW_SLOT;
}

void emit(uint position, uint word) {
    binned[position] = block_start + (word >> SLOT_SHIFT);
}

#if SCANS_TOTALS
uint total_of(uint tile) {
    uint total = count_of(min(tile, tile_count() - 1u));
    return tile < tile_count() ? total : 0u;
}

void found_start(uint tile, uint start, uint total) {
    if (block_start == 0u && tile < tile_count()) {
        starts[tile] = start;
#ifdef FEW_BLOCKS
        counts[tile] = total;
#endif
    }
}
#endif
