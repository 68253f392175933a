#version 450
// One stable pass of a radix sort over one block: rank, sort in shared memory, look back for where
// each digit's run goes, and write the runs.
#include "runs.glsl"
layout(local_size_x = WORKGROUP) in;

void find_slots() {
    clear_counters();
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        slots[i] = rank_in_team(digit_of(words[i], shift));
    barrier();
    scan_counters(first_slots, run_lengths);
    announce_runs();
    barrier();
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        slots[i] += stage[counter_for(digit_of(words[i], shift))];
}

uint sorted_keys[ITEMS];

void hold_key(uint row, uint key) {
    sorted_keys[row] = key;
}

// Without values, it is the keys that pass through last.
void write_with_key(uint row, uint value) {
    uint key = WRITES_VALUES != 0 ? sorted_keys[row] : value;
    write_pair(run_offsets[digit_of(key, shift)] + slot_in(row), uvec2(key, value));
}

void main() {
    if (!begin_block())
        return;
    load_keys();
    find_slots();
#if WRITES_VALUES
    [[unroll]] for (uint first_row = 0u; first_row < ITEMS; first_row += ROWS) {
        stage_window(first_row);
        if (first_row + ROWS == ITEMS) // now, so that they arrive while the last keys are read
            load_values();
        FOR_EACH_ROW(hold_key, first_row)
    }
#endif
    stage_window(0u);
    find_runs(); // as late as can be, when the earlier blocks are most likely done
    [[unroll]] for (uint first_row = 0u; first_row < ITEMS; first_row += ROWS) {
        if (first_row > 0u)
            stage_window(first_row);
        FOR_EACH_ROW(write_with_key, first_row)
    }
}
