// What group.glsl asks of a scatter whose keys are the tiles, and which stages a place in the block
// above a tile. The shader declares `runs`, `counts`, `starts` and `binned` first.

uint run_of(uint tile) {
    uint run = runs[run_at(min(tile, tile_count() - 1u))];
    return tile < tile_count() ? run : 0u;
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
