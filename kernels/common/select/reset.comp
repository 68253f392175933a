#version 450
// Zeroes a counter without leaving the compute pipeline, as a fill may.
layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Counter { uint counter; };

void main() {
    counter = 0u;
}
