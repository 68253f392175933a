#version 450
#include "dispatch.glsl"
#include "frame/features.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 3) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 4) buffer Total { uint total; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature < min(query.n, uint(attrs.length())) && keeps(load(feature)))
        survivors[atomicAdd(total, 1u)] = feature;
}
