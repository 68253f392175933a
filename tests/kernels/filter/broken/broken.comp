#version 450
// One invocation does all the work, which keeps the order without a scan.
#include "faults.glsl"
layout(binding = 0) uniform Query { vec4 viewport; uint class_mask, n; };
layout(binding = 1) readonly buffer Boxes { float corners[]; };
layout(binding = 2) readonly buffer Attrs { uint attrs[]; };
layout(binding = 3) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 4) buffer Total { uint total; };

bool passes(uint feature) {
    uint at = feature * (fault == WRONG_STRIDE ? 2u : 4u);
    vec2 low = vec2(corners[at], corners[at + 1u]), high = vec2(corners[at + 2u], corners[at + 3u]);
    if (fault == EDGES_LEFT_OUT && (any(equal(low, viewport.zw)) || any(equal(high, viewport.xy))))
        return false;
    return all(lessThanEqual(low, viewport.zw)) && all(greaterThanEqual(high, viewport.xy)) &&
           (fault == CLASS_IGNORED || (attrs[feature] & class_mask) != 0u);
}

void main() {
    uint end = fault == GROUPS_ROUNDED_DOWN ? n / WORKGROUP * WORKGROUP
               : fault == NO_TAIL_GUARD     ? (n + WORKGROUP - 1u) / WORKGROUP * WORKGROUP
                                            : n;
    for (uint i = 0u; i < end && gl_GlobalInvocationID.x == 0u; i++) {
        uint feature = fault == NOT_ORDERED ? end - 1u - i : i;
        // Robust access may answer a read past the end with any element.
        if (passes(feature % n))
            survivors[total++] = feature;
    }
}
