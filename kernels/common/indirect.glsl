#ifndef INDIRECT_GLSL
#define INDIRECT_GLSL
#include "dispatch.glsl"

// The group counts of an indirect dispatch of at least `count` workgroups, of which `most` fit
// along x and y. None of the three falls as `count` rises. Shaders number the workgroups with
// group_index(), and must let the surplus ones do nothing.
uvec3 fold_groups(uint count, uvec2 most) {
    uint lines = max(DIVIDE_UP(count, most.x), 1u);
    return uvec3(min(count, most.x), min(lines, most.y), DIVIDE_UP(lines, most.y));
}

#endif
