// Up to one block of one segment: the work of one workgroup at the second level.
#ifndef PIECE_GLSL
#define PIECE_GLSL

struct Piece {
    uint begin;        // in `halfway`
    uint bucket_start; // in `binned`
    uint place;        // the slab above the bucket
    uint size;         // with the flags below
};

const uint HALF = 16u, HALF_MASK = (1u << HALF) - 1u;
const uint OPENS_BUCKET = 1u << HALF; // every bucket has one such piece, even if it is empty

uint bucket_of(Piece piece) {
    return piece.place & HALF_MASK;
}

uint slab_of(Piece piece) {
    return piece.place >> HALF;
}

uint count_of(Piece piece) {
    return piece.size & HALF_MASK;
}

#ifdef FINE_BITS
const uint INDEX_BITS = 32u - FINE_BITS;
#endif

#endif
