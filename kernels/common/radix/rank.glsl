// Ranks a block's keys by digit, keeping their order.
//
// The workgroup is split into teams of LANES invocations. Each team takes a contiguous stretch of
// the block, LANES keys at a time, and has a counter of its own for each digit. A team is a
// subgroup where there are subgroup operations.
#ifndef RANK_GLSL
#define RANK_GLSL
#include "digit.glsl"
#include "workgroup_scan.glsl"
#extension GL_KHR_memory_scope_semantics : require

#ifdef SUBGROUP
const uint LANES = SUBGROUP;
#define TEAM gl_SubgroupID
#define LANE gl_SubgroupInvocationID
#else
const uint LANES = 16u;
#define TEAM (local_index() / LANES)
#define LANE (local_index() % LANES)
#endif
const uint TEAMS = WORKGROUP / LANES;
const uint COUNTERS = TEAMS * RADIX;
const uint WINDOW = ROWS * WORKGROUP;

// First the counters. Once every key has its slot, the sorted block, a window at a time.
shared uint stage[COUNTERS > WINDOW ? COUNTERS : WINDOW];

uint place_in_block(uint item) {
    return (TEAM * ITEMS * LANES + LANE) + item * LANES;
}

uint counter_for(uint digit) {
    return TEAM * RADIX + digit;
}

void clear_counters() {
    [[unroll]] for (uint first = 0u; first < COUNTERS; first += WORKGROUP)
        if (COUNTERS % WORKGROUP == 0u || first + local_index() < COUNTERS)
            stage[first + local_index()] = 0u;
    barrier();
}

// How many of the team's keys before this one have this digit. All invocations call it together.
#ifdef SUBGROUP
void team_barrier() {
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease);
}

// Lanes with the same digit all store its new count, which is cheaper than electing one to. The
// store is atomic so that they do not race.
uint rank_in_team(uint digit) {
    Lanes peers = lanes_matching(digit, BITS);
    uint counted = stage[counter_for(digit)];
    team_barrier();
    atomicStore(stage[counter_for(digit)], counted + count_lanes(peers), gl_ScopeWorkgroup,
                gl_StorageSemanticsNone, gl_SemanticsRelaxed);
    team_barrier();
    return counted + rank_among(peers);
}
#else
// Without ballots, the lanes that share a digit each set a bit in the top half of its counter.
uint rank_in_team(uint digit) {
    const uint HALF = 16u;
    uint counter = counter_for(digit), me = 1u << (HALF + LANE);
    uint counted = atomicAdd(stage[counter], me) & ((1u << HALF) - 1u);
    barrier();
    uint peers = stage[counter] - counted, rank = uint(bitCount(peers & (me - 1u)));
    barrier();
    if (rank == 0u)
        stage[counter] = counted + uint(bitCount(peers));
    barrier();
    return counted + rank;
}
#endif

// The digits whose counters this invocation looks after.
uint own_digit(uint k) {
    return k * WORKGROUP + local_index();
}

// Replaces each counter by the first slot of that team's keys of that digit. Digits take their
// slots in any order, except that the highest, which padding has, comes last.
void scan_counters(out uint first_slots[DIGITS_EACH], out uint run_lengths[DIGITS_EACH]) {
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
        run_lengths[k] = slot - first_slots[k];
    }
}

#endif
