layout(local_size_x = 64) in;
layout(binding = 0) uniform Query { vec4 viewport; uint class_mask, n; };
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 3) buffer Total { uint total; };

void keep_if_inside(uint feature) {
    vec2 point = points[feature];
    if (all(greaterThanEqual(point, viewport.xy)) && all(lessThanEqual(point, viewport.zw)))
        survivors[atomicAdd(total, 1u)] = feature;
}
