#version 450
// Sizes an indirect dispatch to a count, folded over y and z where x cannot hold its groups.
#include "dispatch.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Count { uint count; };
layout(binding = 1) writeonly buffer Groups { uvec3 groups; };
layout(push_constant) uniform Push { uint block, most_x, most_yz; };

void main() {
    uint blocks = DIVIDE_UP(count, block);
    uint x = clamp(blocks, 1u, most_x), lines = DIVIDE_UP(blocks, x);
    uint y = clamp(lines, 1u, most_yz);
    groups = uvec3(x, y, DIVIDE_UP(lines, y));
}
