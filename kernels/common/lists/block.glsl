// Sorts a block in shared memory, by counting once where a radix sort would for each digit.
//
// Each item is a number with a whole part, its bin, and a 32-bit fraction, its tag. No two are
// equal, and there are as many bins as places, so most bins hold one item or two. Counting the bins
// sorts those, and each item then compares its tag with the few others in its bin. While any bin is
// crowded, every bin is first split into as many as it has items. That stretches the tags by more
// than CROWD each time, so a few rounds part any keys.
//
// All invocations call these functions together. An odd ITEMS avoids bank conflicts.
#ifndef LISTS_BLOCK_GLSL
#define LISTS_BLOCK_GLSL
#include "sizes.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;

// A counted bin has its first slot, its length, and at last how many of its slots are taken.
const uint LENGTH_SHIFT = 16u, TAKEN_SHIFT = 24u, ONE_TAKEN = 1u << TAKEN_SHIFT;
const uint CROWD = 16u;
const uint UNROLLED = 4u; // comparisons within a bin; few bins need more

shared uint stage[BLOCK];
shared uint least, most, is_crowded;

uint bins[ITEMS], tags[ITEMS]; // in the end, `bins` has each item's slot in the sorted block

uint place_of(uint item) {
    return item * WORKGROUP + gl_LocalInvocationIndex;
}

#define EACH_ITEM(i) [[unroll]] for (uint i = 0u; i < ITEMS; i++)

uint low_half(uint word) {
    return word & 0xffffu;
}

// The high word of a product, from its low word and an estimate of product >> 16 that is too small
// by less than 2^16. WGSL has no wide multiplication.
uint high_word(uint estimate, uint low_word) {
    return (estimate + (~low_word >> 16)) >> 16;
}

void clear_stage() {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        stage[place_of(i)] = 0u;
}

// The words of `stage` that this invocation scans.
uint own_word(uint k) {
    return local_index() * ITEMS + k;
}

// Sets `least` and `most` from `bins`, and clears the stage for count_bins.
void find_range() {
    if (gl_LocalInvocationIndex == 0u) {
        least = ~0u;
        most = 0u;
    }
    barrier();
    clear_stage();
    uint low = ~0u, high = 0u;
    EACH_ITEM(i) {
        low = min(low, bins[i]);
        high = max(high, bins[i]);
    }
    atomicMin(least, low);
    atomicMax(most, high);
    barrier();
}

void count_bins() {
    EACH_ITEM(i)
        atomicAdd(stage[bins[i]], 1u);
    if (gl_LocalInvocationIndex == 0u)
        is_crowded = 0u;
    barrier();
    uint sum = 0u, longest = 0u, unused;
    [[unroll]] for (uint k = 0u; k < ITEMS; k++) {
        sum += stage[own_word(k)];
        longest = max(longest, stage[own_word(k)]);
    }
    if (longest > CROWD)
        atomicOr(is_crowded, 1u);
    uint slot = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < ITEMS; k++) {
        uint length = stage[own_word(k)];
        stage[own_word(k)] = slot + (length << LENGTH_SHIFT);
        slot += length;
    }
    barrier();
}

void split_bins() {
    EACH_ITEM(i) {
        uint bin = stage[bins[i]], length = bin >> LENGTH_SHIFT;
        bins[i] = low_half(bin) + high_word((tags[i] >> 16) * length, tags[i] * length);
        tags[i] *= length;
    }
    barrier();
    clear_stage();
    barrier();
    count_bins();
}

uint slot_taken(uint bin) {
    return low_half(bin) + (bin >> TAKEN_SHIFT);
}

// The slot of the item with this tag, once its bin's tags are staged.
uint slot_among(uint bin, uint tag) {
    uint first = low_half(bin), length = bin >> LENGTH_SHIFT & 0xffu;
    uint ranked = first;
    [[unroll]] for (uint k = 0u; k < UNROLLED; k++)
        if (length > max(k, 1u))
            if (stage[first + k] < tag)
                ranked += ONE_TAKEN;
    [[dont_unroll]] for (uint k = UNROLLED; k < length; k++)
        if (stage[first + k] < tag)
            ranked += ONE_TAKEN;
    return first + (ranked >> TAKEN_SHIFT);
}

// After count_bins.
void find_slots() {
    while (is_crowded != 0u)
        split_bins();
    // NVIDIA's compiler makes this atomic slower if it can tell that it adds a constant.
    uint one_taken = ONE_TAKEN + (max_n >> 31);
    EACH_ITEM(i)
        bins[i] = atomicAdd(stage[bins[i]], one_taken);
    barrier();
    EACH_ITEM(i)
        stage[slot_taken(bins[i])] = tags[i];
    barrier();
    EACH_ITEM(i)
        bins[i] = slot_among(bins[i], tags[i]);
}

// Finds the slots of the first `count` keys; the others must repeat one of those, and stay where they
// are. An item's number is ((its key less the least) * count + its place) * step, with the largest
// step that keeps it within `count` bins.
void sort_keys(uint keys[ITEMS], uint count) {
    EACH_ITEM(i)
        bins[i] = compared_in(keys[i]);
    find_range();
    if (least == most) {
        EACH_ITEM(i)
            bins[i] = place_of(i);
        return;
    }
    uint base = least, step = ~0u / (min(most - base, ~0u - 1u) + 1u);
    EACH_ITEM(i) {
        uint scaled = (bins[i] - base) * step;
        tags[i] = scaled * count + place_of(i) * step;
        uint bin = high_word((scaled >> 16) * count + place_of(i) * (step >> 16), tags[i]);
        bins[i] = place_of(i) < count ? bin : place_of(i);
    }
    count_bins();
    find_slots();
}

void stage_in_order(uint words[ITEMS]) {
    barrier();
    EACH_ITEM(i)
        stage[bins[i]] = words[i];
    barrier();
}

#endif
