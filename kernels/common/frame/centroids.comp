#version 450
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "sums.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) readonly buffer Counts { uint counts[]; };
layout(binding = 3) writeonly buffer Centroids { vec2 centroids[]; };

vec2 centroid_of(uint tile, uint count) {
    vec2 corner = vec2(tile % grid_dims().x, tile / grid_dims().x);
    vec2 sum = vec2(sum_of_offsets(tile, 0u), sum_of_offsets(tile, 1u));
    return grid.origin + (corner + sum / (float(count) * STEPS_PER_TILE)) / grid.inv_size;
}

void main() {
    uint tile = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (tile < tile_count())
        centroids[tile] = counts[tile] > 0u ? centroid_of(tile, counts[tile]) : vec2(0.0);
}
