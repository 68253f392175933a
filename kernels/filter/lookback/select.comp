#version 450
// Tests a block of features, and writes its survivors after those of all earlier blocks.
#define STATES_BINDING 5
#include "lookback.glsl"
#include "workgroup_scan.glsl"
#include "select/chunk.glsl"
#include "select/features.glsl"
#include "select/output.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) writeonly buffer Total { uint total; };

const uint BLOCK = WORKGROUP * ITEMS;

// A subgroup takes a contiguous stretch of the block, so its survivors make one run.
uint place_of(uint block, uint item) {
    uint in_block = (gl_SubgroupID * ITEMS + item) * SUBGROUP + gl_SubgroupInvocationID;
    return block * BLOCK - chunk.first + in_block;
}

// A bit for each of this invocation's items that survives. Every load is issued before the first
// test: it takes that many in flight to keep the memory busy.
uint test_block(uint block) {
    Feature features[ITEMS];
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        features[item] = load(min(place_of(block, item), chunk.count - 1u));
    uint kept = 0u;
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        kept |= uint(both(place_of(block, item) < chunk.count, keeps(features[item]))) << item;
    return kept;
}

// Publishes the block's count, and returns the survivors of the invocations before this one.
uint announce(uint block, uint kept, out uint count) {
    uint rank = workgroup_scan(uint(bitCount(kept)), count);
    if (local_index() == 0u)
        publish(block, OWN + count);
    return rank;
}

// Blocks 0 to `unsummed` - 1 are still to be added to `sum`.
shared uint unsummed, sum;

// One subgroup reads a state in each lane, until all blocks are summed or it gives up on one.
void look_back(uint left, uint summed) {
    uint lane = gl_SubgroupInvocationID, share = 0u;
    while (left > 0u) {
        uint state = lane < left ? peek(left - 1u - lane) : PREFIX;
        uint stop = subgroupMin(state == UNKNOWN || state >= PREFIX ? lane : SUBGROUP);
        share += lane <= stop && state != UNKNOWN ? amount_in(state) : 0u;
        left = subgroupAny(lane == stop && state >= PREFIX) ? 0u : left - stop;
        if (left > 0u && stop == 0u && gives_up())
            break;
    }
    summed += subgroupAdd(share);
    if (lane == 0u) {
        unsummed = left;
        sum = summed;
    }
}

// A late block is always in this chunk, since the passes of earlier chunks have ended.
uint survivors_before(uint block) {
    uint left = block, summed = 0u;
    while (true) {
        if (gl_SubgroupID == 0u)
            look_back(left, summed);
        barrier();
        left = unsummed;
        summed = sum;
        if (left == 0u)
            return summed;
        uint unused;
        announce(left - 1u, test_block(left - 1u), unused);
    }
}

void main() {
    if (group_index() * BLOCK >= chunk.count)
        return;
    uint block = chunk.first / BLOCK + group_index(), kept = test_block(block);
    uint count, rank = announce(block, kept, count), first_slot = survivors_before(block);
    if (local_index() == 0u) {
        publish(block, PREFIX + first_slot + count);
        if (chunk.count - group_index() * BLOCK <= BLOCK)
            total = first_slot + count;
    }
    uint slot = first_slot + subgroupBroadcastFirst(rank);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        bool is_kept = (kept & 1u << item) != 0u;
        Lanes keepers = lanes_where(is_kept);
        if (is_kept)
            store(slot + rank_among(keepers), chunk.first + place_of(block, item));
        slot += count_lanes(keepers);
    }
}
