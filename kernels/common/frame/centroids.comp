#version 450
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "sums.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) readonly buffer Counts { uint counts[]; };
layout(binding = 3) writeonly buffer Centroids { vec2 centroids[]; };

void main() {
    uint tile = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (tile < tile_count())
        centroids[tile] = centroid_of(tile, counts[tile]);
}
