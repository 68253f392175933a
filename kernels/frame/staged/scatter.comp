#version 450
// Groups a block's survivors by tile, and writes their indices. One more workgroup, the last, finds
// the centroids meanwhile.
#include "bin/blocks.glsl"
#include "bin/group.glsl"
#include "layout.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) readonly buffer Kept { uint kept[]; };
layout(binding = 3) readonly buffer Runs { uint runs[]; };
layout(binding = 4) readonly buffer Counts { uint counts[]; };
layout(binding = 5) buffer Starts { uint starts[]; };
layout(binding = 6) writeonly buffer Binned { uint binned[]; };
layout(binding = 7) writeonly buffer Centroids { vec2 centroids[]; };
#include "bin/tiles.glsl"

uint survivors;

uint reserve(uint tile, uint count) {
    uint earlier = atomicAdd(sums[cursor_at(tile)], count);
    return SCANS_TOTALS != 0 ? earlier : starts[tile] + earlier;
}

// Reading a survivor again spares a register for each item.
uint staged_word(uint item, uint tile) {
    return kept[block_start + min(place_in_block(item), max(survivors, 1u) - 1u)];
}

void main() {
    if (all(equal(gl_WorkGroupID + 1u, gl_NumWorkGroups))) {
        for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP)
            centroids[tile] = centroid_of(tile, counts[tile]);
    }
    if (!begin_block(BLOCK))
        return;
    survivors = kept[size_at(group_index())];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        items[i] = NO_KEY;
    FOR_EACH_USED(item, survivors) items[item] = key_in(staged_word(item, 0u));
    write_grouped(survivors);
}
