// Ranks a block's keys by digit, keeping their order.
//
// The workgroup is split into teams of LANES invocations. Each team takes a contiguous stretch of
// the block, LANES keys at a time, and has a counter of its own for each digit. A team is a
// subgroup where there are subgroup operations.
#ifndef RANK_GLSL
#define RANK_GLSL
#include "digit.glsl"
#include "workgroup_scan.glsl"

#ifdef SUBGROUP
const uint LANES = SUBGROUP;
const uint WORDS_PER_COUNTER = 1u;
#else
const uint LANES = 32u;
const uint WORDS_PER_COUNTER = 2u; // and a mask of lanes
#endif
const uint TEAMS = WORKGROUP / LANES;
const uint COUNTERS = TEAMS * RADIX;
const uint COUNTER_WORDS = COUNTERS * WORDS_PER_COUNTER;

// First the counters; once every key has its slot, the block in sorted order.
shared uint stage[COUNTER_WORDS > BLOCK ? COUNTER_WORDS : BLOCK];

#ifdef SUBGROUP
#define TEAM gl_SubgroupID
#define LANE gl_SubgroupInvocationID
#else
#define TEAM (local_index() / LANES)
#define LANE (local_index() % LANES)
#endif

uint place_in_block(uint item) {
    return (TEAM * ITEMS * LANES + LANE) + item * LANES;
}

uint counter_for(uint digit) {
    return TEAM * RADIX + digit;
}

void clear_counters() {
    [[unroll]] for (uint first = 0u; first < COUNTER_WORDS; first += WORKGROUP)
        if (COUNTER_WORDS % WORKGROUP == 0u || first + local_index() < COUNTER_WORDS)
            stage[first + local_index()] = 0u;
    barrier();
}

// How many of the team's keys before this one have this digit. All invocations call it together.
#ifdef SUBGROUP
uint rank_in_team(uint digit) {
    Lanes peers = lanes_matching(digit, BITS);
    uint rank = rank_among(peers), counted = 0u;
#if RANKING == 2
    counted = stage[counter_for(digit)];
    subgroupBarrier();
    stage[counter_for(digit)] = counted + count_lanes(peers);
    subgroupBarrier();
    return counted + rank;
#else
    if (rank == 0u)
        counted = atomicAdd(stage[counter_for(digit)], count_lanes(peers));
#if RANKING == 1
    subgroupBarrier();
#endif
    return subgroupShuffle(counted, first_lane(peers)) + rank;
#endif
}
#else
uint rank_in_team(uint digit) {
    uint counter = counter_for(digit), mask = COUNTERS + counter, me = 1u << LANE;
    atomicOr(stage[mask], me);
    barrier();
    uint peers = stage[mask], counted = stage[counter], rank = bitCount(peers & (me - 1u));
    barrier();
    if (rank == 0u) {
        stage[counter] = counted + bitCount(peers);
        stage[mask] = 0u;
    }
    barrier();
    return counted + rank;
}
#endif

// The digits whose counters this invocation looks after.
uint own_digit(uint k) {
    return k * WORKGROUP + local_index();
}

// Replaces each counter by the first slot of that team's keys of that digit. Digits take their slots
// in any order, except that the highest, which padding has, comes last.
void scan_counters(out uint first_slots[DIGITS_EACH]) {
    uint sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++)
        if (own_digit(k) < RADIX)
            [[unroll]] for (uint team = 0u; team < TEAMS; team++)
                sum += stage[team * RADIX + own_digit(k)];
    uint slot = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < DIGITS_EACH; k++) {
        first_slots[k] = slot;
        if (own_digit(k) < RADIX)
            [[unroll]] for (uint team = 0u; team < TEAMS; team++) {
                uint count = stage[team * RADIX + own_digit(k)];
                stage[team * RADIX + own_digit(k)] = slot;
                slot += count;
            }
    }
}

#endif
