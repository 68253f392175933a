#version 450
#include "density/points.glsl"
layout(local_size_x = WORKGROUP) in;

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature < feature_count())
        atomicAdd(counts[tile_of(points[feature])], WEIGHT_OF(feature));
}
