#version 450
// Gathers the sample. A core has few reads in flight, so the few that sort it would take longer.
#include "sample.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 2) writeonly buffer Drawn { uint drawn[]; };

void main() {
    uint listed = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (listed < listed_count())
        drawn[listed] = keys_in[position_of(listed)];
}
