// The even-odd rule: a point is inside if a ray from it crosses an odd number of edges.
#ifndef SELECT_POLYGON_GLSL
#define SELECT_POLYGON_GLSL

// Whether the ray from `point` towards greater x crosses an edge. A vertex level with the ray
// counts as below it, so that the two edges that meet there agree.
bool crosses(vec2 point, vec2 from, vec2 to) {
    if ((from.y > point.y) == (to.y > point.y))
        return false;
    float along = (point.y - from.y) / (to.y - from.y);
    return point.x < from.x + along * (to.x - from.x);
}

#endif
