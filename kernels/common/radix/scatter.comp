#version 450
// One stable pass of a radix sort over one block: rank, sort in shared memory, write runs. Where
// each run goes is already known, so no workgroup waits for another.
#include "window.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Earlier { uint earlier[]; };
layout(binding = 2) readonly buffer Offsets { uint offsets[]; };
layout(binding = 3) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 4) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 5) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 6) writeonly buffer ValuesOut { uint values_out[]; };

// What a key carries; CARRIES is one of these.
#define VALUE 0  // a value, in a buffer of its own
#define NUMBER 1 // as its value, its position in the input
#define PLACE 2  // below `shift`, its place in the block, which becomes its position in the input
#define INDEX 3  // below `shift`, an index, which is all that is written
#define NOTHING 4

shared uint run_offsets[RADIX]; // for each digit, its output position less its first slot

uint positions[ITEMS];

uint outgoing(uint key) {
#if CARRIES == PLACE
    uint higher_digits = key >> shift >> BITS;
    return higher_digits << low_bits | (block_start + (key & ((1u << shift) - 1u)));
#elif CARRIES == INDEX
    return key & ((1u << shift) - 1u);
#else
    return key;
#endif
}

void find_slots() {
    uint run_starts[DIGITS_EACH], first_slots[DIGITS_EACH], unused[DIGITS_EACH];
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++) {
        uint digit = min(own_digit(k), RADIX - 1u), block = group_index();
        uint span = block / span_length();
        run_starts[k] = offsets[span * RADIX + digit] + earlier[block * RADIX + digit];
    }
    clear_counters();
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        slots[i] = rank_in_team(digit_of(words[i], shift));
    barrier();
    scan_counters(first_slots, unused);
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++)
        if (own_digit(k) < RADIX)
            run_offsets[own_digit(k)] = run_starts[k] - first_slots[k];
    barrier();
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        slots[i] += stage[counter_for(digit_of(words[i], shift))];
}

void write_key(uint row, uint key) {
    positions[row] = run_offsets[digit_of(key, shift)] + slot_in(row);
#if WRITES_KEYS
    keys_out[positions[row]] = outgoing(key);
#endif
}

void write_value(uint row, uint value) {
    values_out[positions[row]] = value;
}

void main() {
    if (!begin_block())
        return;
    LOAD_ITEMS(words, keys_in)
    find_slots();
    [[unroll]] for (uint first_row = 0u; first_row < ITEMS; first_row += ROWS) {
        stage_window(first_row);
#if CARRIES == VALUE
        if (first_row + ROWS == ITEMS) { // now, so that they arrive while the last keys are written
            LOAD_ITEMS(words, values_in)
        }
#endif
        FOR_EACH_ROW(write_key, first_row)
    }
#if CARRIES == NUMBER
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        words[i] = block_start + place_in_block(i);
#endif
#if CARRIES == VALUE || CARRIES == NUMBER
    [[unroll]] for (uint first_row = 0u; first_row < ITEMS; first_row += ROWS) {
        stage_window(first_row);
        FOR_EACH_ROW(write_value, first_row)
    }
#endif
}
