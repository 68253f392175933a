// Sorts a block of keys in shared memory, keeping equal ones in order.
#ifndef LISTS_BLOCK_GLSL
#define LISTS_BLOCK_GLSL
#include "bins.glsl"

// Finds the slots of the first `count` keys, which lie from `least` to `most`. Places after those
// keep their own slots. All invocations call it together, after clear_bins.
//
// An item's number is ((its key less the least) * spread + its place) * step, with the largest step
// that keeps it within `spread` bins. The last team's empty places have the other bins.
void sort_keys(uint keys[ITEMS], uint count, uint least, uint most) {
    if (least == most) {
        EACH_ROW(i)
            bins[i] = place_of(i);
        return;
    }
    uint step = ~0u / (min(most - least, ~0u - 1u) + 1u);
    uint spare = BLOCK - DIVIDE_UP(count, STRETCH) * STRETCH, spread = count + spare;
    EACH_ITEM(i) {
        uint scaled = (compared_in(keys[i]) - least) * step;
        tags[i] = scaled * spread + place_of(i) * step;
        uint bin = high_word((scaled >> 16) * spread + place_of(i) * (step >> 16), tags[i]);
        bins[i] = place_of(i) < count ? bin : place_of(i) + spare;
    }
    // The tags of a bin must differ by 2 before they are halved, and a split sees to that.
    if (step == 1u && gl_LocalInvocationIndex == 0u)
        is_crowded = 1u;
    count_bins();
    split_crowded_bins();
    take_slots();
    EACH_ITEM(i)
        tags[i] >>= 1;
    barrier();
    stage_tags();
    if (has_items)
        rank_in_bins();
}

#endif
