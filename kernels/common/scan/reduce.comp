#version 450
// The sum of each block.
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(push_constant) uniform Push { uint count; };

void main() {
    uint first = group_index() * WORKGROUP * ITEMS;
    if (first >= count)
        return;
    uint sum = 0u, total;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint at = first + i * WORKGROUP + local_index();
        sum += at < count ? values[at] : 0u;
    }
    workgroup_scan(sum, total);
    if (local_index() == 0u)
        sums[group_index()] = total;
}
