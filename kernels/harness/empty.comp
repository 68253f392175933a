#version 450
// Does nothing: its time is the floor under every measurement.
layout(local_size_x = 1) in;

void main() {}
