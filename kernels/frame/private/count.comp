#version 450
// Counts a block of survivors and sums their positions in shared memory, and saves their tiles.
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "frame/sums.glsl"
#include "frame/survivors.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) readonly buffer Points { vec2 points[]; };
layout(binding = 5) buffer Counts { uint counts[]; };
layout(binding = 6) writeonly buffer Tiles { uint tiles[]; };

shared uint local_counts[COUNTERS], local_x[COUNTERS], local_y[COUNTERS];

uint slot_of(uint item) {
    return (group_index() * ITEMS + item) * WORKGROUP + gl_LocalInvocationIndex;
}

void tally(uint tile, uint count, uvec2 offsets) {
    atomicAdd(local_counts[tile], count);
    atomicAdd(local_x[tile], offsets.x);
    atomicAdd(local_y[tile], offsets.y);
}

// Real data comes in runs of one tile. Adding those up in registers keeps them from queueing on one
// counter. Items past the end repeat the last survivor, and add nothing.
void tally_items(vec2 mine[ITEMS]) {
    uint run_tile = tile_of(mine[0]), count = 0u;
    uvec2 offsets = uvec2(0u);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        uint tile = tile_of(mine[item]);
        if (tile != run_tile) {
            tally(run_tile, count, offsets);
            run_tile = tile;
            count = 0u;
            offsets = uvec2(0u);
        }
        if (slot_of(item) < survivor_count) {
            tiles[slot_of(item)] = tile;
            count++;
            offsets += offset_of(mine[item]);
        }
    }
    if (count > 0u)
        tally(run_tile, count, offsets);
}

void main() {
    if (group_index() * WORKGROUP * ITEMS >= survivor_count)
        return;
    vec2 mine[ITEMS];
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        mine[item] = points[survivors[min(slot_of(item), survivor_count - 1u)]];
    for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP)
        local_counts[tile] = local_x[tile] = local_y[tile] = 0u;
    barrier();
    tally_items(mine);
    barrier();
    for (uint tile = gl_LocalInvocationIndex; tile < tile_count(); tile += WORKGROUP) {
        if (local_counts[tile] != 0u) {
            atomicAdd(counts[tile], local_counts[tile]);
            add_offsets(tile, uvec2(local_x[tile], local_y[tile]));
        }
    }
}
