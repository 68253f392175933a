#version 450
// Tests one feature, and appends its index if it survives.
#include "viewport.glsl" // box_meets()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform Query {
    vec4 viewport; // min x, min y, max x, max y
    uint class_mask;
    uint n;
} query;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 3) buffer Total { uint total; };

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (feature >= min(query.n, uint(points.length())))
        return;
    if (box_meets(points[feature].xyxy, query.viewport))
        survivors[atomicAdd(total, 1u)] = feature;
}
