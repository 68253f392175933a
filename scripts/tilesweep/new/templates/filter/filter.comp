#version 450
// Tests one feature, and appends its index if it survives.
#include "viewport.glsl" // box_meets()
layout(local_size_x = WORKGROUP) in; // from the plan's defines

layout(binding = 0) uniform Query {
    vec4 viewport; // min x, min y, max x, max y
    uint class_mask;
    uint n;
} query;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) readonly buffer Attrs { uint attrs[]; };
layout(binding = 3) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 4) buffer Total { uint total; };

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (feature >= min(query.n, uint(boxes.length())))
        return;
    if (box_meets(boxes[feature], query.viewport) && (attrs[feature] & query.class_mask) != 0u)
        survivors[atomicAdd(total, 1u)] = feature;
}
