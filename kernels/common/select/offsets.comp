#version 450
// The exclusive prefix sum of the counts in one pass, four of them to an invocation.
#include "counts.glsl"
#include "chunk.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 3) writeonly buffer Offsets { uvec4 offset_quads[]; };

void main() {
    uint parts = DIVIDE_UP(chunk_count(), PART);
    uint first_quad = group_index() * WORKGROUP, quad = first_quad + local_index();
    if (4u * first_quad >= parts)
        return;
    uvec4 mine = load_counts(quad, parts);
    uint earlier, unused;
    workgroup_scan(share_of_counts(4u * first_quad), earlier);
    barrier();
    uint offset = earlier + workgroup_scan(sum_of(mine), unused);
    if (4u * quad < parts)
        offset_quads[quad] = offset + uvec4(0u, mine.x, mine.x + mine.y, mine.x + mine.y + mine.z);
}
