#version 450
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "frame/sums.glsl"
#include "frame/survivors.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) readonly buffer Points { vec2 points[]; };
layout(binding = 5) buffer Counts { uint counts[]; };

void main() {
    uint slot = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (slot >= survivor_count)
        return;
    vec2 point = points[survivors[slot]];
    uint tile = tile_of(point);
    atomicAdd(counts[tile], 1u);
    add_offsets(tile, offset_of(point));
}
