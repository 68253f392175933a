#version 450
// Sums in shared memory, in the way that suits this frame's grid. See method.lua.
#include "share.glsl"
layout(local_size_x = WORKGROUP) in;

shared uint table[COUNTERS];

void clear_table(uint used) {
    for (uint at = gl_LocalInvocationIndex; at < used; at += WORKGROUP)
        table[at] = 0u;
    barrier();
}

void add_in_slice(uint at, uint amount) {
    if (SLICES == 1 || at < COUNTERS)
        atomicAdd(table[at], amount);
}

// The table has a counter for each tile of one slice of the grid. Neighbouring workgroups read the
// same share for different slices, so that it comes from memory once.
void count_slice(Share share, uint first_tile) {
    uint me = gl_LocalInvocationIndex, own_tiles = min(tile_count() - first_tile, COUNTERS);
    clear_table(own_tiles);

    for (uint bundle = share.begin + me; bundle < share.end; bundle += WORKGROUP) {
        load_bundle(bundle);
        if (all_alike(tiles)) {
            merge_runs();
            add_in_slice(tiles[0] - first_tile, amounts[BUNDLE - 1u]);
        } else {
            [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
                add_in_slice(tiles[i] - first_tile, amounts[i]);
        }
    }
    barrier();

    for (uint at = me; at < own_tiles; at += WORKGROUP)
        if (table[at] != 0u)
            atomicAdd(counts[first_tile + at], table[at]);
}

#ifdef SLOT_BITS
// The table is a cache: each slot's sum, and then each slot's tile.
const uint SLOTS = 1u << SLOT_BITS;

// Neighbouring tiles take neighbouring slots. Distant ones meet by a hash that differs between
// workgroups, so that no two crowded tiles meet in all of them.
uint slot_of(uint tile) {
    const uint GOLDEN_RATIO = 0x9e3779b9u;
    uint factor = (2u * group_index() + 1u) * GOLDEN_RATIO;
    return (tile + ((tile >> SLOT_BITS) * factor >> (32 - SLOT_BITS))) % SLOTS;
}

// In each round every feature bids for its tile's slot, and the last bid wins: most likely, one
// for a crowded tile. Features of the other tiles go straight to memory, where they seldom meet.
void count_cached(Share share) {
    uint me = gl_LocalInvocationIndex;
    clear_table(SLOTS);

    for (uint first = share.begin; first < share.end; first += WORKGROUP) {
        bool has_bundle = first + me < share.end;
        load_bundle(has_bundle ? first + me : first);
        merge_runs();
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            if (has_bundle && amounts[i] != 0u)
                atomicExchange(table[SLOTS + slot_of(tiles[i])], tiles[i]);
        barrier();

        [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
            uint slot = slot_of(tiles[i]);
            if (has_bundle && amounts[i] != 0u) {
                if (table[SLOTS + slot] == tiles[i])
                    atomicAdd(table[slot], amounts[i]);
                else
                    atomicAdd(counts[tiles[i]], amounts[i]);
            }
        }
        barrier();

        for (uint slot = me; slot < SLOTS; slot += WORKGROUP) {
            uint sum = table[slot];
            table[slot] = 0u;
            if (sum != 0u)
                atomicAdd(counts[table[SLOTS + slot]], sum);
        }
        barrier();
    }
}
#endif

void main() {
    if (group_index() == groups - 1u) // which has the shortest share
        count_rest();
    bool fits = tile_count() <= SLICES * COUNTERS;
    uint slices = SLICES > 1 && fits ? DIVIDE_UP(tile_count(), COUNTERS) : 1u;
    Share share = share_of(group_index() / slices, groups / slices);
    if (share.begin == share.end)
        return;
#ifdef SLOT_BITS
    if (!fits)
        count_cached(share);
    else
#endif
        count_slice(share, group_index() % slices * COUNTERS);
}
