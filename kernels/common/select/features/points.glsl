// Points in the viewport.
layout(binding = 1) readonly buffer Points { vec2 points[]; };

#define Feature vec2

Feature load(uint at) {
    return points[at];
}

bool keeps(Feature point) {
    return meets_viewport(point.xyxy);
}
