#ifndef PIECE_GLSL
#define PIECE_GLSL

const uint NEEDS_TEST = ~0u;

// One workgroup's share of the primitives: at most a block.
struct Piece {
    uint first;
    uint count;
    uint destination; // in `survivors`, if all of it survives; otherwise NEEDS_TEST
    uint padding;
};

#endif
