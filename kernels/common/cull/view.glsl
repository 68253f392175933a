#ifndef CULL_VIEW_GLSL
#define CULL_VIEW_GLSL

layout(binding = 0) uniform View {
    uvec2 dims;
    uint n;
    vec4 viewport; // min x, min y, max x, max y
} view;

// Edges count, and a NaN fails.
bool meets_viewport(vec4 box) {
    return all(lessThanEqual(vec4(box.xy, view.viewport.xy), vec4(view.viewport.zw, box.zw)));
}

bool viewport_holds(vec4 box) {
    return all(lessThanEqual(vec4(view.viewport.xy, box.zw), vec4(box.xy, view.viewport.zw)));
}

bool survives(vec4 primitive) {
    return meets_viewport(primitive.xyxy);
}

#endif
