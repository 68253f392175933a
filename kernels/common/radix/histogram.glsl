// Counts the digits of a span of consecutive blocks. The including shader defines load_keys.
//
// For each block it writes how many of each digit came before it in the span. For the span it
// writes each digit's count, and how many keys have a smaller digit: summed over all spans, that
// is where the digit starts in the output, so no pass has to scan across digits.
#ifndef HISTOGRAM_GLSL
#define HISTOGRAM_GLSL
#include "count.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) writeonly buffer Earlier { uint earlier[]; };
layout(binding = 2) writeonly buffer Spans { uvec2 spans[]; };

// Fills `keys` for the places first, first + WORKGROUP, and so on. Those past the end are ignored.
uint keys[ITEMS];
void load_keys(uint first);

shared uint tally[RADIX];

void count_block(uint block) {
    uint first = block * BLOCK + local_index(), n = feature_count();
    load_keys(first);
    uint difference = 0u;
    [[unroll]] for (uint i = 1u; i < ITEMS; i++)
        difference |= ordinal_of(keys[i]) ^ ordinal_of(keys[0]);
    // Sorted or clustered keys would otherwise queue on one counter.
    if ((difference >> shift) % RADIX == 0u && first + (ITEMS - 1u) * WORKGROUP < n) {
        atomicAdd(tally[digit_of(keys[0], shift)], ITEMS);
    } else {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            if (first + i * WORKGROUP < n)
                atomicAdd(tally[digit_of(keys[i], shift)], 1u);
    }
}

void write_span(uint span) {
    uint first = local_index() * DIGITS_EACH, end = min(first + DIGITS_EACH, RADIX);
    uint sum = 0u, unused;
    for (uint digit = first; digit < end; digit++)
        sum += tally[digit];
    uint smaller = workgroup_scan(sum, unused);
    for (uint digit = first; digit < end; digit++) {
        spans[span * RADIX + digit] = uvec2(tally[digit], smaller);
        smaller += tally[digit];
    }
}

void main() {
    if (group_index() >= span_count)
        return;
    uint first = group_index() * span_length(), end = min(first + span_length(), block_count());
    if (first >= end) {
        for (uint digit = local_index(); digit < RADIX; digit += WORKGROUP)
            spans[group_index() * RADIX + digit] = uvec2(0u);
        return;
    }
    for (uint digit = local_index(); digit < RADIX; digit += WORKGROUP)
        tally[digit] = 0u;
    for (uint block = first; block < end; block++) {
        for (uint digit = local_index(); digit < RADIX; digit += WORKGROUP)
            earlier[block * RADIX + digit] = tally[digit];
        barrier();
        count_block(block);
        barrier();
    }
    write_span(group_index());
}

#endif
