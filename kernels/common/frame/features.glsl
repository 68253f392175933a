// Points of a class in the viewport, in the form that select/block.glsl takes.
#ifndef FRAME_FEATURES_GLSL
#define FRAME_FEATURES_GLSL
#include "select/query.glsl"

layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) readonly buffer Attrs { uint attrs[]; };

struct Feature {
    vec2 point;
    uint attr;
};

Feature load(uint at) {
    return Feature(points[at], attrs[at]);
}

bool keeps(Feature feature) {
    return both(meets_viewport(feature.point.xyxy), in_class(feature.attr));
}

#endif
