// Counts a workgroup's block of boxes in shared memory.
#ifndef TALLY_GLSL
#define TALLY_GLSL
#include "boxes/footprint.glsl"

shared uint tally[COUNTERS];

Footprint footprints[ITEMS];

uint feature_of(uint item) {
    return (group_index() * ITEMS + item) * WORKGROUP + gl_LocalInvocationIndex;
}

bool has_boxes() {
    return group_index() * ITEMS * WORKGROUP < feature_count();
}

// All invocations call this together.
void tally_block() {
    // Every box is loaded before the first walk, so that the loads are in flight together.
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        footprints[item] = footprint_of(feature_of(item));
    for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP)
        tally[tile] = 0u;
    barrier();
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        for (Footprint walk = footprints[item]; walk.left > 0u; advance(walk))
            atomicAdd(tally[walk.tile], 1u);
    barrier();
}

#endif
