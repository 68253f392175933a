#version 450
// Lets the dispatch that fills the second page run only if the survivors overflow the first.
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Count { uint count; };
layout(binding = 1) writeonly buffer Groups { uvec3 groups; };
layout(binding = 2) writeonly buffer Total { uint total; };
layout(push_constant) uniform Push {
    uvec3 all_groups;
    uint room;
};

void main() {
    groups = count > room ? all_groups : uvec3(0u);
#if WRITES_TOTAL
    total = count;
#endif
}
