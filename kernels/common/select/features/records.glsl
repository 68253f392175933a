// Boxes that meet the viewport and belong to a class, in records with fields that the test ignores.
struct Record {
    vec4 box;
    uint attr;
    uint other_fields[3];
};
layout(binding = 1) readonly buffer Records { Record records[]; };

struct Feature {
    vec4 box;
    uint attr;
};

Feature load(uint at) {
    return Feature(records[at].box, records[at].attr);
}

bool keeps(Feature feature) {
    return both(meets_viewport(feature.box), in_class(feature.attr));
}
