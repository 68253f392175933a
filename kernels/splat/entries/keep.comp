#version 450
// Finds the last tile that starts within `binned`, or at its end.
#include "kept.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Starts { uint starts[]; };
layout(binding = 2) readonly buffer Counts { uint counts[]; };
layout(binding = 3) writeonly buffer Limit { Kept kept; };

void main() {
    uint tile = invocation_index();
    if (tile >= tile_count())
        return;
    uint end = starts[tile] + counts[tile];
    if (starts[tile] <= capacity && (end > capacity || tile == tile_count() - 1u))
        kept = Kept(end, tile);
}
