#version 450
// Puts the entries' tiles and splats in the order of their depths.
#include "kept.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Limit { Kept kept; };
layout(binding = 2) readonly buffer Order { uint order[]; };
layout(binding = 3) readonly buffer Tiles { uint tiles[]; };
layout(binding = 4) readonly buffer Splats { uint splats[]; };
layout(binding = 5) writeonly buffer Keys { uint keys[]; };
layout(binding = 6) writeonly buffer Values { uint values[]; };

void main() {
    uint entry = invocation_index();
    if (entry >= entry_count(kept))
        return;
    keys[entry] = tiles[order[entry]];
    values[entry] = splats[order[entry]];
}
