// A whole bucket, or up to one block of one of its segments: the work of one workgroup at the second level.
#ifndef PIECE_GLSL
#define PIECE_GLSL

struct Piece {
    uint begin;        // in `halfway`
    uint bucket_start; // in `binned`
    uint place;        // the slab above the bucket
    uint size;         // with the flags below
};

const uint HALF = 16u, HALF_MASK = (1u << HALF) - 1u;
const uint OPENS_BUCKET = 1u << HALF; // the first of several
const uint WHOLE_BUCKET = 2u << HALF; // the only one, which may be empty

uint bucket_of(Piece piece) {
    return piece.place & HALF_MASK;
}

uint slab_of(Piece piece) {
    return piece.place >> HALF;
}

uint count_of(Piece piece) {
    return piece.size & HALF_MASK;
}

bool is_whole_bucket(Piece piece) {
    return (piece.size & WHOLE_BUCKET) != 0u;
}

const uint INDEX_BITS = 32u - FINE_BITS, INDEX_MASK = (1u << INDEX_BITS) - 1u;

#endif
