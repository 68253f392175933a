#version 450
// Counts each splat's kept entries: the tiles of its rectangle, row by row, up to the last kept one.
#include "kept.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) readonly buffer Limit { Kept kept; };
layout(binding = 3) writeonly buffer Sizes { uint sizes[]; };

uint size_of(uvec4 rectangle) {
    uvec2 last = uvec2(kept.last_tile % grid_dims().x, kept.last_tile / grid_dims().x);
    uvec2 first = rectangle.xy, end = rectangle.zw + 1u;
    uint whole_rows = clamp(last.y, first.y, end.y) - first.y;
    bool is_cut = first.y + whole_rows == last.y && last.y < end.y;
    uint in_cut_row = is_cut ? clamp(last.x + 1u, first.x, end.x) - first.x : 0u;
    return whole_rows * (end.x - first.x) + in_cut_row;
}

void main() {
    uint splat = invocation_index();
    if (splat < max_n)
        sizes[splat] = splat < feature_count() ? size_of(rectangle_of(boxes[splat])) : 0u;
}
