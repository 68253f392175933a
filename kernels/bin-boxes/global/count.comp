#version 450
#include "boxes/footprint.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) buffer Counts { uint counts[]; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature >= feature_count())
        return;
    for (Footprint walk = footprint_of(feature); walk.left > 0u; advance(walk))
        atomicAdd(counts[walk.tile], 1u);
}
