#version 450
// Groups a block of survivors by tile in shared memory, so that it is written in runs and not 4
// bytes here and 4 there. COUNTERS is a multiple of WORKGROUP.
#include "frame/survivors.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Tiles { uint tiles[]; };
layout(binding = 1) buffer Cursor { uint cursor[]; };
layout(binding = 4) writeonly buffer Binned { uint binned[]; };

const uint BLOCK = WORKGROUP * ITEMS;
const uint TILES_EACH = COUNTERS / WORKGROUP;
const uint TILE_BITS = 16u, TILE_MASK = (1u << TILE_BITS) - 1u;

// For each tile in turn: its count, its first slot in `stage`, and its place in `binned` less that.
shared uint runs[COUNTERS];
shared uint stage[BLOCK]; // a survivor's place in the block, above its tile

uint my_tiles[ITEMS], ranks[ITEMS];
uint shifts[TILES_EACH];

uint place_of(uint item) {
    return item * WORKGROUP + local_index();
}

void rank_items(uint first, uint count) {
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        my_tiles[item] = tiles[first + min(place_of(item), count - 1u)];
    [[unroll]] for (uint k = 0u; k < TILES_EACH; k++)
        runs[place_of(k)] = 0u;
    barrier();
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        ranks[item] = atomicAdd(runs[my_tiles[item]], uint(place_of(item) < count));
    barrier();
}

// Gives each tile its slots in `stage`, and reserves its run of the output.
void place_runs() {
    uint counts[TILES_EACH], sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < TILES_EACH; k++) {
        counts[k] = runs[place_of(k)];
        shifts[k] = counts[k] > 0u ? atomicAdd(cursor[place_of(k)], counts[k]) : 0u;
        sum += counts[k];
    }
    uint slot = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < TILES_EACH; k++) {
        runs[place_of(k)] = slot;
        shifts[k] -= slot;
        slot += counts[k];
    }
    barrier();
}

void stage_items(uint count) {
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        uint place = place_of(item), tile = my_tiles[item];
        if (place < count)
            stage[runs[tile] + ranks[item]] = place << TILE_BITS | tile;
    }
    barrier();
}

void write_runs(uint first, uint count) {
    [[unroll]] for (uint k = 0u; k < TILES_EACH; k++)
        runs[place_of(k)] = shifts[k];
    barrier();
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        uint slot = place_of(item), word = stage[min(slot, count - 1u)];
        uint feature = survivors[first + (word >> TILE_BITS)];
        if (slot < count)
            binned[runs[word & TILE_MASK] + slot] = feature;
    }
}

void main() {
    uint first = group_index() * BLOCK;
    if (first >= survivor_count)
        return;
    uint count = min(survivor_count - first, BLOCK);
    rank_items(first, count);
    place_runs();
    stage_items(count);
    write_runs(first, count);
}
