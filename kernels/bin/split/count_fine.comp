#version 450
// Counts one piece's features by tile.
#include "bin/tally.glsl"
#include "piece.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Pieces { Piece pieces[]; };
layout(binding = 1) readonly buffer Halfway { uint halfway[]; };
layout(binding = 2) buffer Counts { uint counts[]; };
layout(push_constant) uniform Push { uint most_pieces; };

void main() {
    if (group_index() >= most_pieces)
        return;
    Piece piece = pieces[group_index()];
    uint count = count_of(piece);
    if (count == 0u)
        return;
    clear_tally();
    for (uint bundle = gl_LocalInvocationIndex; feature_in(bundle, 0u) < count; bundle += WORKGROUP) {
        uint keys[BUNDLE];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
            uint place = feature_in(bundle, i), word = halfway[piece.begin + min(place, count - 1u)];
            keys[i] = place < count ? word >> INDEX_BITS : NO_KEY;
        }
        tally_bundle(keys);
    }
    barrier();

    for (uint key = gl_LocalInvocationIndex; key < KEYS; key += WORKGROUP)
        if (tally[key] != 0u)
            atomicAdd(counts[bucket_of(piece) << FINE_BITS | key], tally[key]);
}
