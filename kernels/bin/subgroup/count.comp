#version 450
#include "subgroup.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint feature = group_index() * WORKGROUP + local_index();
    bool exists = feature < feature_count();
    uint tile = exists ? tile_of(points[feature]) : 0u;
    Lanes peers = lanes_matching(tile, TILE_BITS) & lanes_where(exists);
    if (exists && rank_among(peers) == 0u)
        atomicAdd(counts[tile], count_lanes(peers));
}
