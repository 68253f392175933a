// Where things lie in the scratch. Some share a buffer, since WebGPU binds only eight.
//
// `kept` has each block's survivors from the block's own start, as a place in the block above a tile.
#include "frame/sums.glsl"

// Behind those: how many survivors each block has.
uint size_at(uint block) {
    return max_n + block;
}

// Behind the sums: the scatter's cursors.
uint cursor_at(uint tile) {
    return 4u * max_tiles + tile;
}

// With FEW_BLOCKS, in place of both: each block's own sums.
uint block_word(uint block, uint tile, uint axis) {
    return (2u * block + axis) * tile_count() + tile;
}
