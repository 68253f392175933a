#version 450
// Opens a frame: zeroes a counter, and fits the dispatches that follow to the frame's count.
#include "features.glsl"
#include "indirect.glsl"
layout(local_size_x = 1) in;
layout(binding = 3) writeonly buffer Counter { uint counter; };

#if LAUNCHES > 0
struct Reach {
    uint first, room; // of the pass's chunk
    uint block;       // the features of one workgroup
    uint padding;
};
layout(binding = 4) writeonly buffer Launches { uvec4 launches[LAUNCHES]; };
layout(binding = 5) uniform Reaches { Reach reaches[LAUNCHES]; };
layout(push_constant) uniform Push { uvec2 most_groups; };
#endif

void main() {
#if RESETS
    counter = 0u;
#endif
#if LAUNCHES > 0
    for (uint pass = 0u; pass < LAUNCHES; pass++) {
        Reach reach = reaches[pass];
        // Even with no features, one workgroup may have a total to write.
        uint groups = max(DIVIDE_UP(count_within(reach.first, reach.room), reach.block), 1u);
        launches[pass] = uvec4(fold_groups(groups, most_groups), 0u);
    }
#endif
}
