// Where things lie in the scratch. Some share a buffer, since devices bind only a few.
//
// `kept` has each block's survivors from the block's own start, as their places above their tiles.
#include "frame/sums.glsl"

// Behind those: how many survivors each block has.
uint size_at(uint block) {
    return max_n + block;
}

// Behind the sums: the scatter's cursors.
uint cursor_at(uint tile) {
    return 4u * max_tiles + tile;
}
