#version 450
// Tests a block of features, and writes its survivors after those of all earlier blocks.
#define STATES_BINDING 5
#include "lookback.glsl"
#include "workgroup_scan.glsl"
#include "select/chunk.glsl"
#include "select/output.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 4) writeonly buffer Total { uint total; };

const uint BLOCK = WORKGROUP * ITEMS;

// A subgroup takes a contiguous stretch of the block, so its survivors make one run.
uint place_of(uint block, uint stretch, uint item) {
    uint in_block = (stretch * ITEMS + item) * SUBGROUP + gl_SubgroupInvocationID;
    return block * BLOCK - chunk.first + in_block;
}

// A bit for each of this lane's items that survives. Every load is issued before the first test:
// it takes that many in flight to keep the memory busy.
uint test_stretch(uint block, uint stretch) {
    uint count = chunk_count(), kept = 0u;
    Feature features[ITEMS];
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        features[item] = load(min(place_of(block, stretch, item), count - 1u));
    [[unroll]] for (uint item = 0u; item < ITEMS; item++)
        kept |= uint(both(place_of(block, stretch, item) < count, keeps(features[item]))) << item;
    return kept;
}

// One subgroup runs the next two functions alone. Lanes that part there need not meet again, so
// neither has a branch that differs from lane to lane.

// A late block is always in this chunk, since the passes of earlier chunks have ended.
void count_late(uint block) {
    uint count = 0u;
    [[dont_unroll]] for (uint stretch = 0u; stretch < SUBGROUPS; stretch++)
        count += sum_lanes(uint(bitCount(test_stretch(block, stretch))));
    publish(block, OWN + count);
}

// The survivors of blocks 0 to `left` - 1. Each lane reads one state, from the latest back.
uint look_back(uint left) {
    uint lane = gl_SubgroupInvocationID, sum = 0u;
    while (left > 0u) {
        uint state = mix(PREFIX, peek(left - 1u - min(lane, left - 1u)), lane < left);
        bool is_known = state != UNKNOWN, is_prefix = state >= PREFIX;
        uint stop = min(first_lane(lanes_where(!both(is_known, !is_prefix))), SUBGROUP);
        sum += sum_lanes(mix(0u, amount_in(state), both(is_known, lane <= stop)));
        left = subgroupAny(both(is_prefix, lane == stop)) ? 0u : left - stop;
        if (left > 0u && stop == 0u && gives_up())
            count_late(left - 1u);
    }
    return sum;
}

shared uint first_slot;

void main() {
    uint start = group_index() * BLOCK;
    if (start >= chunk_count())
        return;
    uint block = chunk.first / BLOCK + group_index(), kept = test_stretch(block, gl_SubgroupID);
    uint count, rank = workgroup_scan(uint(bitCount(kept)), count);
    if (local_index() == 0u)
        publish(block, OWN + count);
    if (gl_SubgroupID == 0u) {
        uint before = look_back(block);
        if (gl_SubgroupInvocationID == 0u) {
            first_slot = before;
            publish(block, PREFIX + before + count);
            if (chunk_count() - start <= BLOCK)
                total = before + count;
        }
    }
    barrier();
    uint slot = first_slot + subgroupBroadcastFirst(rank);
    [[unroll]] for (uint item = 0u; item < ITEMS; item++) {
        bool is_kept = (kept & 1u << item) != 0u;
        Lanes keepers = lanes_where(is_kept);
        if (is_kept)
            store(slot + rank_among(keepers), chunk.first + place_of(block, gl_SubgroupID, item));
        slot += count_lanes(keepers);
    }
}
