#version 450
// Finds how many of each tile's features lie in earlier blocks, and how many there are in all. A
// workgroup takes COLUMNS neighbouring tiles, and its teams share out the blocks.
#include "bin/blocks.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Runs { uint runs[]; };
layout(binding = 2) writeonly buffer Earlier { uint earlier[]; };
layout(binding = 3) writeonly buffer Counts { uint counts[]; };

const uint TEAMS = WORKGROUP / COLUMNS; // each has one invocation for each column
const uint TOGETHER = 4u;               // blocks whose loads overlap

shared uint sums[WORKGROUP]; // column by column

uint[TOGETHER] load_lengths(uint first, uint end, uint tile) {
    uint lengths[TOGETHER];
    [[unroll]] for (uint i = 0u; i < TOGETHER; i++) {
        uint run = runs[min(first + i, end - 1u) * tile_count() + tile];
        lengths[i] = first + i < end ? run & BELOW_SLOT : 0u;
    }
    return lengths;
}

// The sum of `value` over the column's earlier teams.
uint scan_column(uint column, uint team, uint value) {
    uint unused;
    sums[column * TEAMS + team] = value;
    barrier();
    sums[local_index()] = workgroup_scan(sums[local_index()], unused);
    barrier();
    return sums[column * TEAMS + team] - sums[column * TEAMS];
}

void main() {
    uint column = local_index() % COLUMNS, team = local_index() / COLUMNS;
    uint tile = group_index() * COLUMNS + column;
    uint blocks = tile < tile_count() ? used_blocks(BLOCK) : 0u;
    uint share = DIVIDE_UP(blocks, TEAMS), begin = team * share, end = min(begin + share, blocks);
    uint sum = 0u;
    for (uint block = begin; block < end; block += TOGETHER) {
        uint lengths[TOGETHER] = load_lengths(block, end, tile);
        [[unroll]] for (uint i = 0u; i < TOGETHER; i++)
            sum += lengths[i];
    }
    uint before = scan_column(column, team, sum);
    if (team == TEAMS - 1u && tile < tile_count())
        counts[tile] = before + sum;
    for (uint block = begin; block < end; block += TOGETHER) {
        uint lengths[TOGETHER] = load_lengths(block, end, tile);
        [[unroll]] for (uint i = 0u; i < TOGETHER; i++) {
            if (block + i < end)
                earlier[(block + i) * tile_count() + tile] = before;
            before += lengths[i];
        }
    }
}
