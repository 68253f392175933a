// Points inside a polygon, by the even-odd rule.
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) readonly buffer Polygon { vec2 polygon[]; };

#define Feature vec2

Feature load(uint at) {
    return points[at];
}

// Whether the ray from `point` towards greater x crosses an edge. A vertex level with the ray
// counts as below it, so that the two edges that meet there agree.
bool crosses(vec2 point, vec2 from, vec2 to) {
    if ((from.y > point.y) == (to.y > point.y))
        return false;
    float along = (point.y - from.y) / (to.y - from.y);
    return point.x < from.x + along * (to.x - from.x);
}

bool keeps(Feature point) {
    bool inside = false;
    vec2 from = polygon[query.vertices - 1u];
    for (uint vertex = 0u; vertex < query.vertices; vertex++) {
        vec2 to = polygon[vertex];
        inside = inside != crosses(point, from, to);
        from = to;
    }
    return inside;
}
