#version 450
// Tallies one piece by tile.
#include "bin/tally.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Pieces { Piece pieces[]; };
layout(binding = 1) readonly buffer Halfway { uint halfway[]; };
layout(binding = 2) buffer Counts { uint counts[]; };
layout(binding = 3) writeonly buffer Runs { uint runs[]; };
layout(binding = 4) writeonly buffer Cursor { uint cursor[]; };
layout(push_constant) uniform Push { uint most_pieces; };

const uint BUNDLES = BLOCK / BUNDLE / WORKGROUP;

Piece piece;

void add_to_total(uint key, uint count) {
    atomicAdd(counts[bucket_of(piece) << FINE_BITS | key], count);
}

void write_run(uint key, uint run) {
    runs[group_index() << FINE_BITS | key] = run;
    if ((piece.size & OPENS_BUCKET) != 0u)
        cursor[bucket_of(piece) << FINE_BITS | key] = 0u;
}

void main() {
    if (group_index() >= most_pieces)
        return;
    piece = pieces[group_index()];
    uint count = count_of(piece);
    if (count == 0u || is_whole_bucket(piece))
        return;
    uint keys[BUNDLES][BUNDLE];
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++)
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
            uint place = feature_in(b * WORKGROUP + gl_LocalInvocationIndex, i);
            uint word = halfway[piece.begin + min(place, count - 1u)];
            keys[b][i] = place < count ? word >> INDEX_BITS : NO_KEY;
        }
    clear_tally();
    [[unroll]] for (uint b = 0u; b < BUNDLES; b++)
        tally_bundle(keys[b]);
    write_runs(1u << FINE_BITS);
}
