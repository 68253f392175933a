#version 450
#include "compact.glsl"

void main() {
    for (uint feature = gl_LocalInvocationIndex; feature < n; feature += gl_WorkGroupSize.x)
        keep_if_inside(feature);
}
