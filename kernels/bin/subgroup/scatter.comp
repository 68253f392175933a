#version 450
#include "subgroup.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };

void main() {
    uint feature = group_index() * WORKGROUP + local_index();
    bool exists = feature < feature_count();
    uint tile = exists ? tile_of(points[feature]) : 0u;
    Lanes peers = lanes_matching(tile, TILE_BITS) & lanes_where(exists);
    uint rank = rank_among(peers), run_start = 0u;
    if (exists && rank == 0u)
        run_start = atomicAdd(cursor[tile], count_lanes(peers));
    run_start = subgroupShuffle(run_start, exists ? first_lane(peers) : 0u);
    if (exists)
        binned[run_start + rank] = feature;
}
