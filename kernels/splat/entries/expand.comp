#version 450
// One invocation for each entry, so that a large splat is shared among many.
#include "kept.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) readonly buffer Depths { uint depths[]; };
layout(binding = 3) readonly buffer Limit { Kept kept; };
layout(binding = 4) readonly buffer Firsts { uint firsts[]; };
layout(binding = 5) writeonly buffer Keys { uint keys[]; };
layout(binding = 6) writeonly buffer Tiles { uint tiles[]; };
layout(binding = 7) writeonly buffer Splats { uint splats[]; };

// The last splat whose entries start at or before this one.
uint splat_of(uint entry) {
    uint splat = 0u;
    for (uint step = 1u << findMSB(feature_count()); step > 0u; step /= 2u)
        if (splat + step < feature_count() && firsts[splat + step] <= entry)
            splat += step;
    return splat;
}

void main() {
    uint entry = invocation_index();
    if (entry >= entry_count(kept))
        return;
    uint splat = splat_of(entry), number = entry - firsts[splat];
    uvec4 rectangle = rectangle_of(boxes[splat]);
    uint columns = rectangle.z - rectangle.x + 1u;
    keys[entry] = depths[splat];
    tiles[entry] = (rectangle.y + number / columns) * grid_dims().x + rectangle.x + number % columns;
    splats[entry] = splat;
}
