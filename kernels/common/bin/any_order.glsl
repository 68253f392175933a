// The part of group.glsl that gives each item a slot, in any order within its key.

uint bundle_in_block(uint index) {
    return index * WORKGROUP + gl_LocalInvocationIndex;
}

uint place_in_block(uint item) {
    uint offset = item / BUNDLE * WORKGROUP * BUNDLE + item % BUNDLE * BUNDLE_STRIDE;
    return feature_in(gl_LocalInvocationIndex, 0u) + offset;
}

#ifdef SUBGROUP
// Lines and scans come in streaks of one key, and a streak's atomics would queue on one counter.
Lanes streak_starts(uint key) {
    uint before = subgroupShuffle(key, max(gl_SubgroupInvocationID, 1u) - 1u);
    return lanes_where(key != before) | only_lane(0u);
}

bool comes_in_streaks(uint keys[BUNDLE]) {
    uint streaks = count_lanes(streak_starts(keys[BUNDLE / 2u]));
    return streaks <= SUBGROUP / 4u && !subgroupAll(all_alike(keys));
}

// The first lane of each streak takes the slots of all of it, and the others add nothing to a counter
// of their own. They cannot branch instead: in a branch that only some subgroups take, lanes that
// part need not meet again.
uint take_slot_by_streak(uint key) {
    uint lane = gl_SubgroupInvocationID;
    Lanes starts = streak_starts(key), so_far = lanes_before(lane) | only_lane(lane);
    uint first = last_lane(starts & so_far), end = min(first_lane(starts & ~so_far), SUBGROUP);
    uint slots = mix(0u, end - first, lane == first);
    uint taken = atomicAdd(by_key[mix(own_key(0u), key, lane == first)], slots << SLOT_SHIFT);
    return subgroupShuffle(taken, first) + ((lane - first) << SLOT_SHIFT);
}
#endif

void take_bundle_slots(uint first, uint one_slot) {
    uint keys[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
        keys[i] = items[first + i];
#ifdef SUBGROUP
    if (comes_in_streaks(keys)) {
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[first + i] = take_slot_by_streak(keys[i]);
    } else
#endif
    if (all_alike(keys)) {
        uint taken = atomicAdd(by_key[keys[0]], BUNDLE << SLOT_SHIFT);
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[first + i] = taken + (i << SLOT_SHIFT);
    } else {
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            items[first + i] = atomicAdd(by_key[keys[i]], one_slot);
    }
}

void take_slots(uint count) {
    if (count < BLOCK) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            items[i] = place_in_block(i) < count ? items[i] : NO_KEY;
    }
    // Not a constant, since NVIDIA's compiler wraps an atomic that adds a constant in a test for
    // equal addresses, which costs more than the atomic.
    uint one_slot = place_in_block(0u) < count ? 1u << SLOT_SHIFT : 0u;
    [[unroll]] for (uint first = 0u; first < ITEMS; first += BUNDLE)
        if (row_is_used(first, count))
            take_bundle_slots(first, one_slot);
}
