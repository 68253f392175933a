#version 450
// Sizes the refining dispatch to the candidates, and empties their list for the next chunk.
#include "indirect.glsl"
layout(local_size_x = 1) in;
layout(binding = 0) buffer Found { uint found; };
layout(binding = 1) writeonly buffer Launch { uvec3 groups; uint candidate_count; };
layout(push_constant) uniform Push { uvec2 most_groups; uint block; };

void main() {
    candidate_count = found;
    groups = fold_groups(DIVIDE_UP(found, block), most_groups);
    found = 0u;
}
