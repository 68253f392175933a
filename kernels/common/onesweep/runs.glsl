// Finds where each of a block's runs goes, by a look-back for each digit.
#include "pairs.glsl"
#include "states.glsl"

const uint REACH = 4u; // states that are read together, so that their latencies overlap

shared uint run_offsets[RADIX]; // for each digit, its output position less its first slot
shared uint latest_stall;       // the most rows that any digit has left to sum

// For each of this invocation's digits.
uint first_slots[DIGITS_EACH], run_lengths[DIGITS_EACH];
uint run_starts[DIGITS_EACH], rows_left[DIGITS_EACH];

// Before the barrier that find_runs follows.
void announce_runs() {
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++)
        if (own_digit(k) < RADIX)
            publish(state_at(group_index() + 1u, shift, own_digit(k)), OWN + run_lengths[k]);
    if (local_index() == 0u)
        latest_stall = 0u;
}

void look_back(uint k) {
    while (rows_left[k] > 0u) {
        uint left = rows_left[k], seen[REACH];
        [[unroll]] for (uint i = 0u; i < REACH; i++)
            seen[i] = peek(state_at(left - min(i + 1u, left), shift, own_digit(k)));
        [[unroll]] for (uint i = 0u; i < REACH; i++)
            if (rows_left[k] > 0u && rows_left[k] == left - i && seen[i] != UNKNOWN) {
                run_starts[k] += amount_in(seen[i]);
                rows_left[k] = seen[i] >= PREFIX ? 0u : rows_left[k] - 1u;
            }
        if (rows_left[k] == left && gives_up())
            break;
    }
}

// Publishes the counts of a block that is late. They are tallied in run_offsets.
void count_for(uint block) {
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++)
        if (own_digit(k) < RADIX)
            run_offsets[own_digit(k)] = 0u;
    barrier();
    [[dont_unroll]] for (uint place = local_index(); place < BLOCK; place += WORKGROUP)
        atomicAdd(run_offsets[digit_of(key_at(block * BLOCK + place), shift)], 1u);
    if (local_index() == 0u)
        latest_stall = 0u;
    barrier();
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++)
        if (own_digit(k) < RADIX)
            publish(state_at(block + 1u, shift, own_digit(k)), OWN + run_offsets[own_digit(k)]);
}

// Finishes one digit's run, or notes how far its look-back got.
void try_run(uint k) {
    look_back(k);
    if (rows_left[k] > 0u) {
        atomicMax(latest_stall, rows_left[k]);
    } else {
        uint run_end = run_starts[k] + run_lengths[k];
        publish(state_at(group_index() + 1u, shift, own_digit(k)), PREFIX + run_end);
        run_offsets[own_digit(k)] = run_starts[k] - first_slots[k];
    }
}

// Fills run_offsets. All invocations call it together, and it ends with a barrier.
void find_runs() {
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++) {
        run_starts[k] = 0u;
        rows_left[k] = group_index() + 1u;
    }
    while (true) {
        [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++)
            if (own_digit(k) < RADIX)
                try_run(k);
        barrier();
        uint stall = latest_stall;
        if (stall == 0u)
            break;
        count_for(stall - 2u); // the last of those rows, whose first is no block's
    }
}
