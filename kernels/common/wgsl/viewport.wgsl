// Boxes and viewports are (min x, min y, max x, max y). Edges count, and a NaN is inside nothing.
#include "wgsl/floats.wgsl"

// && would be a branch, into which a compiler may move a load.
fn box_meets(box: vec4f, viewport: vec4f) -> bool {
    return all(vec4f(box.xy, viewport.xy) <= vec4f(viewport.zw, box.zw)) & !has_nan(box);
}
