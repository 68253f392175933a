// The block of the shipped filters, and the tests that it describes.
#ifndef SELECT_QUERY_GLSL
#define SELECT_QUERY_GLSL
#include "viewport.glsl"

layout(binding = 0) uniform Query {
    vec4 viewport; // min x, min y, max x, max y
    uint class_mask;
    uint n;
    uint vertices; // of the polygon, where there is one
} query;

uint feature_count() {
    return query.n;
}

bool meets_viewport(vec4 box) {
    return box_meets(box, query.viewport);
}

bool in_class(uint attr) {
    return (attr & query.class_mask) != 0u;
}

#endif
