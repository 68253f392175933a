// The part of group.glsl that gives each item a slot, keeping each key's items in input order.
//
// Each subgroup takes one stretch of the block. Shared memory has no room for a counter for each key
// and subgroup, so neighbouring subgroups form a team, and take turns at one set of counters. The
// ballots, which cost most, need no counters, and all subgroups make them at once.
#extension GL_KHR_memory_scope_semantics : require

const uint TURNS = DIVIDE_UP(SUBGROUPS, TEAMS);
const uint PEERS_SHIFT = 24u; // until its turn, an item is its peers, above its rank, above its key

// A short block has shorter stretches.
uint bundle_in_block(uint index) {
    uint stretch = DIVIDE_UP(block_count, ROW);
    return (gl_SubgroupID * stretch + index) * SUBGROUP + gl_SubgroupInvocationID;
}

uint place_in_block(uint item) {
    return feature_in(bundle_in_block(0u), 0u) + item * SUBGROUP;
}

// The counters lie behind what scan_totals leaves, and count in the slot's half of a word.
uint counter_at(uint team, uint key) {
    return (team + 1u) * KEYS + key;
}

uint counter_of(uint item) {
    return counter_at(gl_SubgroupID / TURNS, items[item] & BELOW_SLOT);
}

void subgroup_barrier() {
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease);
}

void find_peers(uint item) {
    Lanes peers = lanes_matching(items[item], KEY_BITS);
    items[item] |= count_lanes(peers) << PEERS_SHIFT | rank_among(peers) << SLOT_SHIFT;
}

// Peers all store the same count, which is cheaper than electing one to. The store is atomic so that
// they do not race.
void rank_in_team(uint item) {
    uint counted = stage[counter_of(item)], peers = items[item] >> PEERS_SHIFT;
    subgroup_barrier();
    atomicStore(stage[counter_of(item)], counted + (peers << SLOT_SHIFT), gl_ScopeWorkgroup,
                gl_StorageSemanticsNone, gl_SemanticsRelaxed);
    subgroup_barrier();
    items[item] = (items[item] & ((1u << PEERS_SHIFT) - 1u)) + counted;
}

// Replaces each of a key's counters by the first slot of that team's items.
void scan_teams(uint key) {
    uint slot = by_key[key] - key;
    [[unroll]] for (uint team = 0u; team < TEAMS; team++) {
        uint counted = stage[counter_at(team, key)];
        stage[counter_at(team, key)] = slot;
        slot += counted;
    }
}

void take_slots(uint count) {
    // Items past the end come after all others, so whatever key they have, they move none.
    if (count < BLOCK) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            items[i] = place_in_block(i) < count ? items[i] : 0u;
    }
    [[unroll]] for (uint k = 0u; k < TEAMS * KEYS_EACH; k++)
        stage[counter_at(0u, own_key(k))] = 0u;
    FOR_EACH_USED(item, count) find_peers(item);
    barrier();
    [[dont_unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        if (gl_SubgroupID % TURNS == turn) {
            FOR_EACH_USED(item, count) rank_in_team(item);
        }
        barrier();
    }
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        scan_teams(own_key(k));
    barrier();
    FOR_EACH_USED(item, count) items[item] += stage[counter_of(item)];
    if (count < BLOCK) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            items[i] = place_in_block(i) < count ? items[i] : place_in_block(i) << SLOT_SHIFT;
    }
}
