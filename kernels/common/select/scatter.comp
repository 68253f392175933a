#version 450
// Writes a flagged feature to its slot, which is the sum of the flags before it.
#include "dispatch.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Flags { uint flags[]; };
layout(binding = 1) readonly buffer Slots { uint slots[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(push_constant) uniform Push { uint max_n; };

void main() {
    uint feature = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (feature < max_n && flags[feature] != 0u)
        survivors[slots[feature]] = feature;
}
