#version 450
// Counts every digit of every key in one read, and zeroes the blocks' states.
//
// The first row of states becomes where each digit starts in the output, as if it were the prefix of
// a block before the first. Each workgroup adds how many of its own keys have a smaller digit.
#include "radix/count.glsl"
#include "workgroup_scan.glsl"
#include "states.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) readonly buffer Keys { uint keys[]; };

shared uint tally[ROW_WORDS];

void count_block(uint block) {
    uint n = feature_count();
    uint first = block * BLOCK + local_index(), loaded[ITEMS], difference = 0u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        loaded[i] = keys[min(first + i * WORKGROUP, n - 1u)];
    [[unroll]] for (uint i = 1u; i < ITEMS; i++)
        difference |= ordinal_of(loaded[i]) ^ ordinal_of(loaded[0]);
    bool whole = first + (ITEMS - 1u) * WORKGROUP < n;
    [[unroll]] for (uint low_bit = FIRST_SHIFT; low_bit < 32u; low_bit += BITS) {
        // Sorted or clustered keys would otherwise queue on one counter.
        if (whole && (difference >> low_bit) % RADIX == 0u) {
            atomicAdd(tally[state_at(0u, low_bit, digit_of(loaded[0], low_bit))], ITEMS);
        } else if (whole) { // adding a constant is quicker on NVIDIA's GPUs
            [[unroll]] for (uint i = 0u; i < ITEMS; i++)
                atomicAdd(tally[state_at(0u, low_bit, digit_of(loaded[i], low_bit))], 1u);
        } else {
            [[unroll]] for (uint i = 0u; i < ITEMS; i++)
                atomicAdd(tally[state_at(0u, low_bit, digit_of(loaded[i], low_bit))],
                          uint(first + i * WORKGROUP < n));
        }
    }
}

void add_to_starts(uint low_bit) {
    uint first = local_index() * DIGITS_EACH, end = min(first + DIGITS_EACH, RADIX);
    uint sum = 0u, unused;
    barrier();
    for (uint digit = first; digit < end; digit++)
        sum += tally[state_at(0u, low_bit, digit)];
    uint smaller = workgroup_scan(sum, unused) + (group_index() == 0u ? PREFIX : 0u);
    for (uint digit = first; digit < end; digit++) {
        atomicAdd(states[state_at(0u, low_bit, digit)], smaller);
        smaller += tally[state_at(0u, low_bit, digit)];
    }
}

void main() {
    uint first = group_index() * span_length(), end = min(first + span_length(), block_count());
    if (first >= end)
        return;
    for (uint word = local_index(); word < ROW_WORDS; word += WORKGROUP)
        tally[word] = 0u;
    barrier();
    for (uint block = first; block < end; block++) {
        for (uint word = local_index(); word < ROW_WORDS; word += WORKGROUP)
            states[(block + 1u) * ROW_WORDS + word] = UNKNOWN;
        count_block(block);
    }
    [[unroll]] for (uint low_bit = FIRST_SHIFT; low_bit < 32u; low_bit += BITS)
        add_to_starts(low_bit);
}
