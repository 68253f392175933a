#version 450
// Skips a tile that is out of view, and otherwise tests each of its primitives.
#include "dispatch.glsl" // group_index()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform View {
    uvec2 dims;
    uint n;
    vec4 viewport; // min x, min y, max x, max y
} view;
layout(binding = 1) readonly buffer Bounds { vec4 tile_bounds[]; };
layout(binding = 2) readonly buffer Ranges { uvec2 tile_ranges[]; };
layout(binding = 3) readonly buffer Primitives { vec4 primitives[]; };
layout(binding = 4) writeonly buffer Survivors { vec4 survivors[]; };
layout(binding = 5) buffer Total { uint total; };

bool in_view(vec2 low, vec2 high) {
    return all(lessThanEqual(low, view.viewport.zw)) &&
           all(greaterThanEqual(high, view.viewport.xy));
}

void main() {
    uint tile = group_index();
    if (tile >= tile_ranges.length() || !in_view(tile_bounds[tile].xy, tile_bounds[tile].zw))
        return;
    uvec2 range = tile_ranges[tile];
    for (uint i = gl_LocalInvocationIndex; i < range.y; i += WORKGROUP) {
        vec4 primitive = primitives[range.x + i];
        if (in_view(primitive.xy, primitive.xy))
            survivors[atomicAdd(total, 1u)] = primitive;
    }
}
