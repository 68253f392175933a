// Orders a block by bucket, and within a bucket by place.
//
// Each bucket has BINS_EACH bins, one for each TURNS teams in a row. Those teams take their slots in
// turn. Where atomics serve lanes in order, as on NVIDIA's GPUs, that is all it takes. No device
// promises it, so the result is checked, and if need be the items compare their places.
#ifndef BUCKETS_IN_ORDER_GLSL
#define BUCKETS_IN_ORDER_GLSL
#include "lists/bins.glsl"

const uint WINDOW = TURNS * STRETCH; // the places that share a bin

shared uint is_disordered;

// Takes the buckets in `bins`, and counts them. All invocations call these functions together.
void count_buckets() {
    uint window = gl_LocalInvocationIndex / (TURNS * LANES);
    EACH_ROW(i) {
        bins[i] = bins[i] * BINS_EACH + window;
        tags[i] = (place_of(i) - window * WINDOW) * (~0u / WINDOW);
    }
    if (gl_LocalInvocationIndex == 0u)
        is_disordered = 0u;
    barrier();
    clear_bins();
    count_bins();
}

// Until take_in_turns. An empty bin follows the last bucket.
uint first_slot_of(uint bucket) {
    return first_of(stage[bucket * BINS_EACH]);
}

void take_in_turns() {
    barrier();
    split_crowded_bins();
    [[dont_unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        if (gl_LocalInvocationIndex / LANES % TURNS == turn)
            take_slots();
        barrier();
    }
}

// Tags that rise with the bin and then with the place must rise all through the stage.
void check_order() {
    EACH_ROW(i)
        tags[i] = first_of(bins[i]) * ONE_TAKEN + place_of(i);
    stage_tags();
    uint own = gl_LocalInvocationIndex * ITEMS, previous = stage[max(own, 1u) - 1u], signs = 0u;
    EACH_ROW(k) {
        uint tag = stage[own + k];
        signs |= tag - previous;
        previous = tag;
    }
    if (signs >= SIGN)
        is_disordered = 1u;
    barrier();
}

// After take_in_turns.
void settle_slots() {
    check_order();
    if (is_disordered != 0u)
        rank_in_bins();
    else
        EACH_ROW(i)
            bins[i] = slot_taken(bins[i]);
}

#endif
