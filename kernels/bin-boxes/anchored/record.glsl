// A box's anchor is its first tile. Among the boxes of one anchor, a box is one word: its index,
// above how many further columns and rows it reaches.
#ifndef RECORD_GLSL
#define RECORD_GLSL

const uint REACH_BITS = 3u, SIZE_BITS = 2u * REACH_BITS;
const uint FAR = (1u << REACH_BITS) - 1u; // this many or more: the box is large, and is read again

uint pack_size(uvec2 reach) {
    return min(reach.y, FAR) << REACH_BITS | min(reach.x, FAR);
}

uvec2 reach_of(uint record) {
    return uvec2(record, record >> REACH_BITS) & FAR;
}

// A stretch of one anchor's records, which one workgroup expands.
struct Chunk {
    uint anchor, first, count;
};

#endif
