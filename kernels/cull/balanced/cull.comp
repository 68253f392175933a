#version 450
// Copies or culls one piece.
#include "cull/block.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) readonly buffer Pieces { Piece pieces[]; };
layout(binding = 5) uniform Queue { uvec3 groups; uint piece_count; };

// No test, no barrier and no atomic: the plan has already reserved the output.
void copy_piece(Piece piece) {
    load_items(piece.first, piece.count, piece.destination);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        uint place = place_of(item, piece.destination);
        if (place < piece.count)
            store(piece.destination + place, mine[item]);
    }
}

void main() {
    if (group_index() >= min(piece_count, uint(pieces.length())))
        return;
    Piece piece = pieces[group_index()];
    if (piece.destination == NEEDS_TEST)
        cull_block(piece.first, piece.count);
    else
        copy_piece(piece);
}
