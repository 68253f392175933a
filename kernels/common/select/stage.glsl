// Gathers a workgroup's survivors in shared memory, so that they leave in whole cache lines.
#ifndef SELECT_STAGE_GLSL
#define SELECT_STAGE_GLSL
#include "workgroup_scan.glsl"
#include "output.glsl"

const uint BANKS = 32u;
const uint LINE_WORDS = 32u;

shared uint staged[DIVIDE_UP(WORKGROUP * ITEMS, BANKS) * BANKS];

// Where everything survives, invocations write ITEMS words apart, which is into the same few banks.
// Shuffling each row differently spreads them out, and needs no padding.
uint staged_place(uint rank) {
    return rank ^ (rank / BANKS % BANKS);
}

void stage(uint rank, uint feature) {
    staged[staged_place(rank)] = feature;
}

// Stores ranks 0 to `count` from `first_slot` on. All call it, after a barrier.
void store_staged(uint first_slot, uint count) {
    uint line_start = first_slot - first_slot % LINE_WORDS;
    for (uint slot = line_start + local_index(); slot < first_slot + count; slot += WORKGROUP)
        if (slot >= first_slot)
            store(slot, staged[staged_place(slot - first_slot)]);
}

#endif
