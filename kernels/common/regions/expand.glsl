// Writes out the overlaps of a marked block: for each cell, in order, from its position in `cells`.
//
// Each round takes a few cells, and each invocation WORDS words of one of them. So a rectangle that
// covers the window is shared among all invocations, and so is a cell that has every rectangle.
// The overlaps pass through shared memory, and leave in runs.
#ifndef REGIONS_EXPAND_GLSL
#define REGIONS_EXPAND_GLSL
#include "overlaps.glsl"

// The including shader defines this. It may keep data in the first KEPT words of the stage.
void write_overlap(uint position, uint place);

const uint TEAM = LINE_WORDS / WORDS; // the invocations that share a cell
const uint TEAMS = WORKGROUP / TEAM;
const uint SLOTS = STAGE - KEPT;
const uint PLACE_BITS = 16u;

shared uint run_offsets[TEAMS]; // for each team, its cell's position less its first slot
shared uint round_total;

uint remaining[WORDS], slot;

// Stages this invocation's overlaps, as far as the stage reaches from `first_slot`.
void stage_overlaps(uint first_slot) {
    uint team = local_index() / TEAM, first_place = local_index() % TEAM * WORDS * 32u;
    uint at = slot - first_slot;
    [[unroll]] for (uint i = 0u; i < WORDS; i++)
        while (remaining[i] != 0u && at < SLOTS) {
            uint bit = uint(findMSB(remaining[i]));
            remaining[i] ^= 1u << bit;
            stage[KEPT + at++] = (team << PLACE_BITS | first_place) + i * 32u + 31u - bit;
        }
    slot = at + first_slot;
}

void write_staged(uint first_slot, uint count) {
    for (uint at = gl_LocalInvocationIndex; at < count; at += WORKGROUP) {
        uint staged = stage[KEPT + at];
        write_overlap(run_offsets[staged >> PLACE_BITS] + first_slot + at, staged & 0xffffu);
    }
}

void expand_round(Window window, uint first_cell) {
    uint team = local_index() / TEAM, member = local_index() % TEAM, cell = first_cell + team;
    bool has_cell = cell < cell_count(window);
    uvec2 starts = lines_of(window, has_cell ? cell : 0u) + member * WORDS;
    uint count = 0u, total;
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        remaining[i] = overlaps(starts, i) & (has_cell ? ~0u : 0u);
        count += uint(bitCount(remaining[i]));
    }
    slot = workgroup_scan(count, total);
    uint end = slot + count;
    if (has_cell && member == 0u)
        run_offsets[team] = cells[cell] - slot;
    if (local_index() == 0u)
        round_total = total;
    for (uint first_slot = 0u;; first_slot += SLOTS) {
        stage_overlaps(first_slot);
        barrier();
        uint left = round_total - first_slot;
        write_staged(first_slot, min(left, SLOTS));
        if (left <= SLOTS)
            break;
        barrier();
    }
    if (has_cell && member == TEAM - 1u)
        cells[cell] = run_offsets[team] + end;
}

// All invocations call this together. It moves each cell's position past what it wrote.
void expand_block(Window window) {
    for (uint first_cell = 0u; first_cell < cell_count(window); first_cell += TEAMS)
        expand_round(window, first_cell);
    barrier();
}

#endif
