#version 450
// Zeroes a few counters without leaving the compute pipeline, as a fill may.
layout(local_size_x = COUNTERS) in;
layout(binding = 0) writeonly buffer Counters { uint counters[COUNTERS]; };

void main() {
    counters[gl_LocalInvocationIndex] = 0u;
}
