#version 450
#include "boxes/footprint.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) buffer Cursor { uint cursor[]; };
layout(binding = 3) writeonly buffer Binned { uint binned[]; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    for (Footprint walk = footprint_of(feature); walk.left > 0u; advance(walk))
        binned[atomicAdd(cursor[walk.tile], 1u)] = feature;
}
