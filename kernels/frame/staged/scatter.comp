#version 450
// Groups a block's survivors by tile, and writes their indices. One more workgroup, the last, finds
// the centroids meanwhile.
#include "bin/blocks.glsl"
#include "bin/group.glsl"
#include "layout.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) readonly buffer Kept { uint kept[]; };
layout(binding = 3) readonly buffer Runs { uint runs[]; };
layout(binding = 4) COUNTS_ACCESS buffer Counts { uint counts[]; };
layout(binding = 5) buffer Starts { uint starts[]; };
layout(binding = 6) writeonly buffer Binned { uint binned[]; };
layout(binding = 7) writeonly buffer Centroids { vec2 centroids[]; };
layout(binding = 8) writeonly buffer Total { uint total; };
#include "bin/tiles.glsl"

uint survivors;

uint claim(uint tile, uint count) {
    uint earlier = atomicAdd(sums[cursor_at(tile)], count);
    return SCANS_TOTALS != 0 ? earlier : starts[tile] + earlier;
}

// Reading a survivor again spares a register for each item.
uint staged_word(uint item, uint tile) {
    return kept[block_start + min(place_in_block(item), max(survivors, 1u) - 1u)];
}

#ifdef FEW_BLOCKS
vec2 sum_of(uint tile) {
    vec2 sum = vec2(0.0);
    [[unroll]] for (uint block = 0u; block < FEW_BLOCKS; block++) {
        uint used = min(block, used_blocks(BLOCK) - 1u);
        uvec2 part = uvec2(sums[block_word(used, tile, 0u)], sums[block_word(used, tile, 1u)]);
        sum += vec2(part * uint(block == used));
    }
    return sum;
}

uint count_survivors() {
    uint sum = 0u;
    [[unroll]] for (uint block = 0u; block < FEW_BLOCKS; block++) {
        uint used = min(block, used_blocks(BLOCK) - 1u);
        sum += kept[size_at(used)] * uint(block == used);
    }
    return sum;
}
#else
#define sum_of sum_of_offsets
#endif

void finish_tiles() {
#ifdef FEW_BLOCKS
    if (gl_LocalInvocationIndex == WORKGROUP - 1u)
        total = count_survivors();
#endif
    for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP)
        centroids[tile] = centroid_of(tile, count_of(tile), sum_of(tile));
}

void main() {
    if (all(equal(gl_WorkGroupID + 1u, gl_NumWorkGroups)))
        finish_tiles();
    if (!begin_block(BLOCK))
        return;
    survivors = kept[size_at(group_index())];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        items[i] = NO_KEY;
    FOR_EACH_USED(item, survivors) items[item] = key_in(staged_word(item, 0u));
    write_grouped(survivors);
}
