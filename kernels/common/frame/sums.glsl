// Each tile's sum of positions, in 64-bit fixed point. Integers add up to the same in any order,
// lose nothing in a crowded tile, and need no float atomics, which WebGPU lacks.
#ifndef FRAME_SUMS_GLSL
#define FRAME_SUMS_GLSL
#include "dispatch.glsl"
#include "bounded_grid.glsl"

const float STEPS_PER_TILE = 65536.0;

// For x and then y: the low word of every tile, followed by the high word of every tile.
layout(binding = 1) buffer Sums { uint sums[]; };

uint low_word(uint tile, uint axis) {
    return 2u * axis * tile_count() + tile;
}

// Where a point lies within its own tile, in steps.
uvec2 offset_of(vec2 point) {
    precise vec2 offset = (point - grid.origin) * grid.inv_size - vec2(cell_of(point));
    return uvec2(clamp_by_bits(offset, vec2(1.0)) * STEPS_PER_TILE + 0.5);
}

// Whoever makes a low word wrap carries into the high one.
void add_offsets(uint tile, uvec2 offsets) {
    uvec2 before = uvec2(atomicAdd(sums[low_word(tile, 0u)], offsets.x),
                         atomicAdd(sums[low_word(tile, 1u)], offsets.y));
    [[unroll]] for (uint axis = 0u; axis < 2u; axis++)
        if (before[axis] + offsets[axis] < before[axis])
            atomicAdd(sums[low_word(tile, axis) + tile_count()], 1u);
}

float sum_of_offsets(uint tile, uint axis) {
    uint low = low_word(tile, axis);
    return ldexp(float(sums[low + tile_count()]), 32) + float(sums[low]);
}

#endif
