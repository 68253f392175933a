#version 450
// One invocation tests every box against every tile. The buffers' lengths are the maxima.
#include "faults.glsl"
layout(binding = 0) uniform Grid { vec2 origin, inv_size; uvec2 block_dims; uint block_n; };
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) buffer Counts { uint counts[]; };
layout(binding = 3) buffer Starts { uint starts[]; };
layout(binding = 4) buffer Binned { uint binned[]; };
layout(binding = 5) buffer Cursor { uint cursor; };

bool touches(vec4 box, uint tile, uvec2 dims) {
    uvec2 cell = uvec2(tile % dims.x, tile / dims.x);
    uvec4 span = uvec4(clamp((box - origin.xyxy) * inv_size.xyxy, vec4(0), vec4(dims.xyxy - 1u)));
    return all(greaterThanEqual(cell, span.xy)) && all(lessThanEqual(cell, span.zw));
}

void main() {
    if (gl_GlobalInvocationID.x > 0u)
        return;
    uint max_n = boxes.length(), room = binned.length();
    uint n = fault == BAKES_COUNT ? max_n : fault == COUNT_NOT_CLAMPED ? block_n : min(block_n, max_n);
    uvec2 dims = fault == BAKES_GRID ? uvec2(5, 4) : block_dims;
    for (uint tile = 0u; tile < dims.x * dims.y; tile++) {
        uint start = cursor, end = start;
        for (uint i = 0u; i < n; i++) {
            if (!touches(boxes[i % max_n], tile, dims))
                continue;
            if (end < room || (fault == DROPS_THE_FIRST && start < room))
                binned[min(end, room - 1u)] = i;
            end += uint(end < room || fault != COUNTS_WHAT_FITS);
        }
        cursor = end - uint(fault == MISCOUNTS_THE_DROPPED && start > room && end > start);
        starts[tile] = start;
        counts[tile] = cursor - start;
    }
}
