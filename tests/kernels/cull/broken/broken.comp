#version 450
// An invocation for each tile, on a dispatch that is padded along both axes.
#include "faults.glsl"
layout(binding = 0) uniform View { uvec2 dims; uint n; vec4 viewport; };
layout(binding = 1) readonly buffer Bounds { vec4 tile_bounds[]; };
layout(binding = 2) readonly buffer Ranges { uvec2 tile_ranges[]; };
layout(binding = 3) readonly buffer Primitives { vec4 primitives[]; };
layout(binding = 4) writeonly buffer Survivors { vec4 survivors[]; };
layout(binding = 5) buffer Total { uint total; };

const uint SIDE = 8u;

bool inside(vec4 box) {
    return all(greaterThanEqual(box.xy, viewport.xy)) && all(lessThanEqual(box.zw, viewport.zw));
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    uvec2 cell = gl_WorkGroupID.xy * SIDE + uvec2(lane % SIDE, lane / SIDE);
    uint tile = cell.y * dims.x + cell.x;
    if (fault == FLAT_GUARD ? tile >= dims.x * dims.y : any(greaterThanEqual(cell, dims)))
        return;
    if (fault == PARTIAL_TILES_SKIPPED && !inside(tile_bounds[tile]))
        return;
    uvec2 range = tile_ranges[tile];
    for (uint i = range.x; i < min(range.x + range.y + uint(fault == RANGES_OVERLAP), n); i++)
        if (inside(primitives[i].xyxy))
            survivors[atomicAdd(total, 1u)] = primitives[i];
}
