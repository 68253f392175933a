#version 450
// Makes each point's sort key, and counts the keys' first digit while they are at hand.
#include "radix/histogram.glsl"
layout(binding = 3) writeonly buffer Keys { uint stored[]; };
layout(binding = 4) readonly buffer Points { vec2 points[]; };

// What stands in the `low_bits` below the tile id; BELOW_TILE is one of these.
#define NOTHING 0
#define PLACE 1    // the point's place in its block
#define POSITION 2 // where it lies within the tile, row by row

uint position_in_tile(vec2 point) {
    vec2 within = clamp_by_bits(fract((point - grid.origin) * grid.inv_size), vec2(1.0));
    uvec2 bits = uvec2(low_bits + 1u, low_bits) / 2u, steps = uvec2(1u) << bits;
    uvec2 step = min(uvec2(within * vec2(steps)), steps - 1u);
    return step.y << bits.x | step.x;
}

void load_keys(uint first) {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        vec2 point = points[min(first + i * WORKGROUP, feature_count() - 1u)];
        keys[i] = tile_of(point) << low_bits;
#if BELOW_TILE == PLACE
        keys[i] |= i * WORKGROUP + local_index();
#elif BELOW_TILE == POSITION
        keys[i] |= position_in_tile(point);
#endif
    }
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (first + i * WORKGROUP < feature_count())
            stored[first + i * WORKGROUP] = keys[i];
}
