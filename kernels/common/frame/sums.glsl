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

vec2 sum_of_offsets(uint tile) {
    uvec2 low = uvec2(low_word(tile, 0u), low_word(tile, 1u)), high = low + tile_count();
    return ldexp(vec2(sums[high.x], sums[high.y]), ivec2(32)) + vec2(sums[low.x], sums[low.y]);
}

vec2 centroid_of(uint tile, uint count) {
    vec2 corner = vec2(tile % grid_dims().x, tile / grid_dims().x);
    vec2 mean = corner + sum_of_offsets(tile) / (float(max(count, 1u)) * STEPS_PER_TILE);
    return count > 0u ? grid.origin + mean / grid.inv_size : vec2(0.0);
}

#endif
