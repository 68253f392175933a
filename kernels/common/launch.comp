#version 450
// Sizes the passes that take one workgroup for each block of this frame's features.
#include "indirect.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) uniform Block { uvec4 words[2]; };
layout(binding = 1) writeonly buffer Launch { uvec3 groups; };
layout(push_constant) uniform Push { uvec2 most_groups; uint max_n, block, extra_groups; };

void main() {
    uint n = min(words[COUNT_WORD / 4][COUNT_WORD % 4], max_n);
    groups = fold_groups(DIVIDE_UP(n, block) + extra_groups, most_groups);
}
