// Features that belong to a class.
layout(binding = 1) readonly buffer Attrs { uint attrs[]; };

#define Feature uint

Feature load(uint at) {
    return attrs[at];
}

bool keeps(Feature attr) {
    return in_class(attr);
}
