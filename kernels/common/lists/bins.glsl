// Orders a block in shared memory, by counting once where a radix sort would for each digit.
//
// Each item is a number with a whole part, its bin, and a 32-bit fraction, its tag. No two are
// equal, and there are as many bins as places, so most bins hold one item or two. Counting the bins
// sorts those, and each item then compares its tag with the few others in its bin. While any bin is
// crowded, every bin is first split into as many as it has items. That stretches a crowded bin's
// tags by more than CROWD each time, so a few rounds part any keys.
//
// All invocations call these functions together. An odd ITEMS avoids bank conflicts. In WGSL every
// access to the stage is atomic and stays in its order, so loads that can go together stand together.
#ifndef LISTS_BINS_GLSL
#define LISTS_BINS_GLSL
#include "sizes.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;

// A counted bin has its first slot, then how many of its slots are taken, and then its length.
const uint TAKEN_SHIFT = 14u, LENGTH_SHIFT = 18u, ONE_TAKEN = 1u << TAKEN_SHIFT;
const uint CROWD = 15u;
const uint COMPARED = 5u; // tags of a bin at a time; few bins have more

// Each team has a stretch of the block, so that those past the last item can skip the work.
const uint LANES = 32u, STRETCH = LANES * ITEMS;

shared uint stage[BLOCK + CROWD + COMPARED];
shared uint is_crowded;

bool has_items = true;
uint bins[ITEMS], tags[ITEMS]; // in the end, `bins` has each item's slot in the ordered block

#define EACH_ROW(i) [[unroll]] for (uint i = 0u; i < ITEMS; i++)
#define EACH_ITEM(i) [[dont_flatten]] if (has_items) EACH_ROW(i)

uint place_of(uint item) {
    uint team = gl_LocalInvocationIndex / LANES, lane = gl_LocalInvocationIndex % LANES;
    return team * STRETCH + lane + item * LANES;
}

uint slot_in(uint row) {
    return row * WORKGROUP + gl_LocalInvocationIndex;
}

uint first_of(uint bin) {
    return bin % ONE_TAKEN;
}

uint length_of(uint bin) {
    return bin >> LENGTH_SHIFT;
}

uint slot_taken(uint bin) {
    return first_of(bin) + (bin << (32u - LENGTH_SHIFT) >> (32u - LENGTH_SHIFT + TAKEN_SHIFT));
}

// The high word of a product, from its low word and an estimate of product >> 16 that is too small
// by less than 2^16. WGSL has no wide multiplication.
uint high_word(uint estimate, uint low_word) {
    return (estimate + (~low_word >> 16)) >> 16;
}

// Needs a barrier since the stage was last read, and ends with one.
void clear_bins() {
    EACH_ROW(row)
        stage[slot_in(row)] = 0u;
    if (gl_LocalInvocationIndex == 0u)
        is_crowded = 0u;
    barrier();
}

// After clear_bins.
void count_bins() {
    EACH_ITEM(i)
        atomicAdd(stage[bins[i]], 1u);
    barrier();
    uint own = local_index() * ITEMS, sum = 0u, longest = 0u, unused;
    EACH_ROW(k) {
        uint length = stage[own + k];
        sum += length;
        longest = max(longest, length);
    }
    if (longest > CROWD)
        is_crowded = 1u;
    uint slot = workgroup_scan(sum, unused), lengths[ITEMS];
    EACH_ROW(k)
        lengths[k] = stage[own + k];
    EACH_ROW(k) {
        stage[own + k] = slot + (lengths[k] << LENGTH_SHIFT);
        slot += lengths[k];
    }
    barrier();
}

void split_crowded_bins() {
    while (is_crowded != 0u) {
        EACH_ITEM(i) {
            uint bin = stage[bins[i]], length = length_of(bin);
            bins[i] = first_of(bin) + high_word((tags[i] >> 16) * length, tags[i] * length);
            tags[i] *= length;
        }
        barrier();
        clear_bins();
        count_bins();
    }
}

// Each item takes a slot of its bin, and `bins` becomes the counted bin as the item found it.
void take_slots() {
    // NVIDIA's compiler makes this atomic slower if it can tell that all lanes add the same.
    uint one_taken = ONE_TAKEN + (gl_LocalInvocationIndex & max_n >> 31);
    EACH_ITEM(i)
        bins[i] = atomicAdd(stage[bins[i]], one_taken);
}

// From here on the tags must be below 2^31, so that the sign of a difference orders them. Needs a
// barrier since take_slots, and ends with one.
void stage_tags() {
    EACH_ITEM(i)
        stage[slot_taken(bins[i])] = tags[i];
    barrier();
}

// How many of a bin's staged tags are less than `tag`, of the COMPARED after the first `skipped`.
// Items with nothing to compare all read one place, which saves bank conflicts.
uint count_before(uint bin, uint skipped, uint tag) {
    bool compares = length_of(bin) > max(skipped, 1u);
    uint first = compares ? first_of(bin) + skipped : 0u, signs = 0u;
    uint length = compares ? length_of(bin) - skipped : 0u;
    [[unroll]] for (uint k = COMPARED; k > 0u; k--) {
        uint other = tag;
        if (k <= 2u || k <= length)
            other = stage[first + k - 1u];
        signs = signs << 1 | (other - tag) >> 31;
    }
    return uint(bitCount(signs & ~(~0u << length)));
}

// After stage_tags, for invocations that have items.
void rank_in_bins() {
    uint longest = 0u;
    EACH_ROW(i) {
        longest = max(longest, bins[i]);
        bins[i] &= ~(CROWD << TAKEN_SHIFT);
    }
    [[dont_unroll]] for (uint skipped = COMPARED; skipped < length_of(longest); skipped += COMPARED)
        EACH_ROW(i)
            bins[i] += count_before(bins[i], skipped, tags[i]) << TAKEN_SHIFT;
    EACH_ROW(i)
        bins[i] = slot_taken(bins[i]) + count_before(bins[i], 0u, tags[i]);
}

// Puts each word in its item's slot, between barriers.
void stage_in_order(uint words[ITEMS]) {
    barrier();
    EACH_ITEM(i)
        stage[bins[i]] = words[i];
    barrier();
}

#endif
