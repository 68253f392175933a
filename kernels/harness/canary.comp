#version 450
// Fixed arithmetic with no memory traffic, so its time follows the core clock and nothing else.
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Result { uint sink; };

void main() {
    uint state = gl_GlobalInvocationID.x;
    for (uint step = 0u; step < STEPS; step++)
        state = (state ^ (state >> 15)) * 0x2c1b3c6du + step;
    if (state == 0u)
        sink = gl_GlobalInvocationID.x;
}
