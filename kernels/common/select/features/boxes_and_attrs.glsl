// Boxes that meet the viewport and belong to a class, with an array for each field.
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) readonly buffer Attrs { uint attrs[]; };

struct Feature {
    vec4 box;
    uint attr;
};

Feature load(uint at) {
    return Feature(boxes[at], attrs[at]);
}

bool keeps(Feature feature) {
    return both(meets_viewport(feature.box), in_class(feature.attr));
}
