#version 450
// Sizes an indirect dispatch to a count, folded over y and z where x cannot hold its groups.
#include "indirect.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Count { uint count; };
layout(binding = 1) writeonly buffer Groups { uvec3 groups; };
layout(push_constant) uniform Push { uvec2 most_groups; uint block; };

void main() {
    groups = fold_groups(DIVIDE_UP(count, block), most_groups);
}
