#version 450
<<<<<<< Updated upstream
// Zeroes a counter without leaving the compute pipeline, as a fill may.
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Counter { uint counter; };

void main() {
    counter = 0u;
=======
// Zeroes a few counters without leaving the compute pipeline, as a fill may.
layout(local_size_x = COUNTERS) in;
layout(binding = 0) writeonly buffer Counters { uint counters[COUNTERS]; };

void main() {
    counters[gl_LocalInvocationIndex] = 0u;
>>>>>>> Stashed changes
}
