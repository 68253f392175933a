#version 450
// Tests one feature. The subgroup takes slots for all of its survivors with one global atomic.
#include "subgroup.glsl"
#include "chunk.glsl"
#include "output.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) buffer Total { uint total; };

void main() {
    uint at = group_index() * WORKGROUP + local_index();
    bool kept = at < chunk_count() && keeps(load(at));
    Lanes keepers = lanes_where(kept);
    uint count = count_lanes(keepers), first_slot = 0u;
    if (gl_SubgroupInvocationID == 0u && count > 0u)
        first_slot = atomicAdd(total, count);
    uint slot = subgroupBroadcast(first_slot, 0u) + rank_among(keepers);
    if (kept)
        store(slot, chunk.first + at);
}
