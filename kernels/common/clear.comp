#version 450
// Zeroes up to four buffers. Between compute passes, some drivers take longer to switch to a
// transfer command and back than to run this.
#include "dispatch.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) writeonly buffer First { uint first[]; };
layout(binding = 1) writeonly buffer Second { uint second[]; };
layout(binding = 2) writeonly buffer Third { uint third[]; };
layout(binding = 3) writeonly buffer Fourth { uint fourth[]; };
layout(push_constant) uniform Push {
    uint first_length, second_length, third_length, fourth_length;
};

void main() {
    uint at = group_index() * WORKGROUP + gl_LocalInvocationIndex;
    if (at < first_length)
        first[at] = 0u;
#if BUFFERS > 1
    if (at < second_length)
        second[at] = 0u;
#endif
#if BUFFERS > 2
    if (at < third_length)
        third[at] = 0u;
#endif
#if BUFFERS > 3
    if (at < fourth_length)
        fourth[at] = 0u;
#endif
}
