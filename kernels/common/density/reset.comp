#version 450
// Zeroes the counts of this frame's grid, which may be far smaller than the buffer.
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) writeonly buffer Counts { uint counts[]; };

void main() {
    uint stride = gl_NumWorkGroups.x * WORKGROUP;
    for (uint tile = gl_GlobalInvocationID.x; tile < tile_count(); tile += stride)
        counts[tile] = 0u;
}
