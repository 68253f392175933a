// Finishes a bucket that has more keys than a block, once its first block is in the output. It is a
// merge sort between the output and a spare, by one workgroup: slow, but rare, and right.
#ifndef BUCKETS_OVERFLOW_GLSL
#define BUCKETS_OVERFLOW_GLSL
#include "bucket.glsl"
layout(binding = 3) coherent buffer Spare { Pair spare[]; };
layout(binding = 4) coherent buffer KeysOut { uint keys_out[]; };
layout(binding = 5) coherent buffer ValuesOut { uint values_out[]; };

Pair read_pair(bool from_spare, uint at) {
    if (from_spare)
        return spare[at];
    return PAIR(keys_out[at], values_out[at]);
}

void write_pair(bool to_spare, uint at, Pair pair) {
    if (to_spare) {
        spare[at] = pair;
    } else {
        keys_out[at] = KEY_IN(pair);
#if HAS_VALUES
        values_out[at] = pair.y;
#endif
    }
}

#if HAS_CARGO
layout(binding = 7) readonly buffer KeysIn { uint keys_in[]; };
#define KEY_OF(pair) keys_in[(pair).x]
#else
#define KEY_OF KEY_IN
#endif

bool goes_first(Pair left, Pair right) {
    return compared_in(KEY_OF(left)) <= compared_in(KEY_OF(right));
}

// Writes the part from `at` to `stop` of the merge of [first, middle) and [middle, end).
void merge_part(bool from_spare, uint first, uint middle, uint end, uint at, uint stop) {
    uint left = at - min(at - first, end - middle), high = min(at, middle);
    while (left < high) {
        uint probe = (left + high) / 2u;
        if (goes_first(read_pair(from_spare, probe), read_pair(from_spare, middle + at - probe - 1u)))
            left = probe + 1u;
        else
            high = probe;
    }
    [[dont_unroll]] for (; at < stop; at++) {
        uint right = middle + at - left;
        Pair a = read_pair(from_spare, min(left, end - 1u));
        Pair b = read_pair(from_spare, min(right, end - 1u));
        bool takes_left = right == end || (left < middle && goes_first(a, b));
        write_pair(!from_spare, at, takes_left ? a : b);
        left += uint(takes_left);
    }
}

// Sorts a part of the output that is already sorted in lists of `width`. Each invocation takes an
// equal share of every round.
void merge_lists(uint start, uint size, uint width) {
    uint share = DIVIDE_UP(size, WORKGROUP), own = gl_LocalInvocationIndex * share;
    uint own_end = min(own + share, size);
    for (bool in_spare = false; width < size || in_spare; width = min(2u * width, size)) {
        memoryBarrierBuffer();
        barrier();
        for (uint at = own; at < own_end;) {
            uint first = at - at % (2u * width), middle = min(first + width, size);
            uint end = min(middle + width, size), stop = min(end, own_end);
            merge_part(in_spare, start + first, start + middle, start + end, start + at, start + stop);
            at = stop;
        }
        in_spare = !in_spare;
    }
}

// All invocations call it together.
void finish_overflow(uint bucket, uint start, uint size) {
    uint unused;
    Share share = find_runs(bucket, unused);
    [[unroll]] for (uint k = 0u; k < RUNS_EACH; k++) {
        uint offset = run_source(share, k) - share.place;
        uint place = max(share.place, BLOCK);
        share.place += length_of(share.runs[k]);
        [[dont_unroll]] for (; place < share.place; place++)
            write_pair(false, start + place, outgoing(grouped[offset + place], offset + place));
    }
    merge_lists(start + BLOCK, size - BLOCK, 1u);
    merge_lists(start, size, BLOCK);
}

#endif
