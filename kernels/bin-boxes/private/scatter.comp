#version 450
#include "boxes/entries.glsl"
#include "tally.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) buffer Cursor { uint cursor[]; };

void main() {
    if (!has_boxes())
        return;
    tally_block();
    // Each tile's count gives way to the start of its run, and then serves as a private cursor.
    for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP)
        if (tally[tile] != 0u)
            tally[tile] = atomicAdd(cursor[tile], tally[tile]);
    barrier();
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        for (Footprint walk = footprints[item]; walk.left > 0u; advance(walk))
            write_entry(atomicAdd(tally[walk.tile], 1u), feature_of(item));
}
