#version 450
#include "grid.glsl"
layout(local_size_x = 1) in;
layout(binding = 1) readonly buffer Counts { uint counts[]; };
layout(binding = 2) writeonly buffer Starts { uint starts[]; };
layout(binding = 3) writeonly buffer Cursor { uint cursor[]; };

void main() {
    uint sum = 0u;
    for (uint tile = 0u; tile < tile_count(); tile++) {
        starts[tile] = cursor[tile] = sum;
        sum += counts[tile];
    }
}
