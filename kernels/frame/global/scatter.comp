#version 450
#include "dispatch.glsl"
#include "frame/survivors.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Cursor { uint cursor[]; };
layout(binding = 4) readonly buffer Points { vec2 points[]; };
layout(binding = 5) writeonly buffer Binned { uint binned[]; };

void main() {
    uint slot = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (slot >= survivor_count)
        return;
    uint feature = survivors[slot];
    binned[atomicAdd(cursor[tile_of(points[feature])], 1u)] = feature;
}
