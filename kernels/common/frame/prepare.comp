#version 450
// Sizes the passes that run over the survivors, and zeroes what they add to.
#include "indirect.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; uvec2 most_groups; uint block; };
#include "sums.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) writeonly buffer Counts { uint counts[]; };
layout(binding = 3) readonly buffer Total { uint total; };
layout(binding = 4) writeonly buffer Launch { uvec3 groups; uint survivor_count; };

void main() {
    uint tile = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (tile == 0u) {
        groups = fold_groups(DIVIDE_UP(total, block), most_groups);
        survivor_count = total;
    }
    if (tile < max_tiles) // the scan takes them all
        counts[tile] = 0u;
    if (tile >= tile_count())
        return;
    [[unroll]] for (uint axis = 0u; axis < 2u; axis++) {
        sums[low_word(tile, axis)] = 0u;
        sums[low_word(tile, axis) + tile_count()] = 0u;
    }
}
