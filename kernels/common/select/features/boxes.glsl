// Boxes that meet the viewport.
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };

#define Feature vec4

Feature load(uint at) {
    return boxes[at];
}

bool keeps(Feature box) {
    return meets_viewport(box);
}
