// The view, the primitives, and the list of those that survive.
#ifndef CULL_VIEW_GLSL
#define CULL_VIEW_GLSL
#include "viewport.glsl"

layout(binding = 0) uniform View {
    uvec2 dims;
    uint n;
    vec4 viewport; // min x, min y, max x, max y
} view;
layout(binding = 1) readonly buffer Primitives { vec4 primitives[]; };
layout(binding = 2) writeonly buffer Survivors { vec4 survivors[]; };
layout(binding = 3) buffer Total { uint total; };

uint primitive_count() {
    return min(view.n, uint(primitives.length()));
}

bool survives(vec4 primitive) {
    return box_meets(primitive.xyxy, view.viewport);
}

// Only ranges that overlap can yield more survivors than there is room for.
void store(uint slot, vec4 primitive) {
    if (slot < uint(survivors.length()))
        survivors[slot] = primitive;
}

#endif
