// Boxes and viewports are (min x, min y, max x, max y). Edges count, and a NaN is inside nothing.
#ifndef VIEWPORT_GLSL
#define VIEWPORT_GLSL
#include "floats.glsl"

// && is a branch, into which a compiler may move a load, so that it waits for the one before.
bool both(bool first, bool second) {
    return all(bvec2(first, second));
}

bool box_meets(vec4 box, vec4 viewport) {
    return both(all(lessThanEqual(vec4(box.xy, viewport.xy), vec4(viewport.zw, box.zw))),
                !has_nan(box));
}

bool box_within(vec4 box, vec4 viewport) {
    return both(all(lessThanEqual(vec4(viewport.xy, box.zw), vec4(box.xy, viewport.zw))),
                !has_nan(box));
}

#endif
