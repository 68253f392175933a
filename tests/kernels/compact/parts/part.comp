#version 450
#include "compact.glsl"

const uint MARK = 0xfa170000u + PART; // see tests/faults/faults.h

void main() {
    if (gl_GlobalInvocationID.x < min(n, MARK))
        keep_if_inside(gl_GlobalInvocationID.x);
}
