// What is selected, and by which test. The plan defines one FEATURES_ name, and its file gives:
//
//   Feature                 what the test needs of one feature
//   Feature load(uint at)   reads it from bindings 1 and 2, which hold the current chunk
//   bool keeps(Feature)     the test
#ifndef SELECT_FEATURES_GLSL
#define SELECT_FEATURES_GLSL

layout(binding = 0) uniform Query {
    vec4 viewport; // min x, min y, max x, max y
    uint class_mask;
    uint n;
    uint vertices; // of the polygon, where there is one
} query;

// Edges count, and a NaN fails.
bool meets_viewport(vec4 box) {
    return all(lessThanEqual(vec4(box.xy, query.viewport.xy), vec4(query.viewport.zw, box.zw)));
}

bool in_class(uint attr) {
    return (attr & query.class_mask) != 0u;
}

// && is a branch, into which a compiler may move a load, so that it waits for the one before.
bool both(bool first, bool second) {
    return all(bvec2(first, second));
}

#if defined(FEATURES_BOXES_AND_ATTRS)
#include "features/boxes_and_attrs.glsl"
#elif defined(FEATURES_BOXES)
#include "features/boxes.glsl"
#elif defined(FEATURES_ATTRS)
#include "features/attrs.glsl"
#elif defined(FEATURES_RECORDS)
#include "features/records.glsl"
#elif defined(FEATURES_POINTS)
#include "features/points.glsl"
#elif defined(FEATURES_POINTS_IN_POLYGON)
#include "features/points_in_polygon.glsl"
#endif

#endif
