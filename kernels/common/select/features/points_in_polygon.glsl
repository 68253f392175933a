// Points inside a polygon.
#include "select/polygon.glsl"
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) readonly buffer Polygon { vec2 polygon[]; };

#define Feature vec2

Feature load(uint at) {
    return points[at];
}

bool keeps(Feature point) {
    uint vertices = clamp(query.vertices, 1u, uint(polygon.length()));
    bool inside = false;
    vec2 from = polygon[vertices - 1u];
    for (uint vertex = 0u; vertex < vertices; vertex++) {
        vec2 to = polygon[vertex];
        inside = inside != crosses(point, from, to);
        from = to;
    }
    return both(inside, all_finite(point.xyxy));
}
