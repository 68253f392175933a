#version 450
// Merges a few sorted lists in one step: each key searches every list for the keys before it.
#include "source.glsl"
layout(local_size_x = SEARCHERS * TEAMS) in;
layout(binding = 1) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 3) readonly buffer ValuesIn { uint values_in[]; };

#if SAMPLES
layout(binding = 2) writeonly buffer Splitters { uvec2 splitters[]; };

// Only the first sample of each bucket is kept.
void write_ranked(uint rank, uint key, uint position) {
    if (rank % OVERSAMPLE == 0u)
        splitters[tree_order(rank / OVERSAMPLE)] = uvec2(key, position);
}
#else
layout(binding = 2) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 4) writeonly buffer ValuesOut { uint values_out[]; };

void write_ranked(uint rank, uint key, uint value) {
    keys_out[rank] = key;
#if HAS_VALUES
    values_out[rank] = value;
#endif
}
#endif

// How many keys come before `compared` of list `own`, in TOGETHER lists from `first`. The searches
// run side by side, so that their latencies overlap.
uint count_before(uint compared, uint own, uint first, uint lists) {
    uint found[TOGETHER], bound[TOGETHER], before = 0u;
    [[unroll]] for (uint i = 0u; i < TOGETHER; i++) {
        found[i] = min(first + i, lists - 1u) * BLOCK;
        bound[i] = compared - uint(first + i > own); // an equal key of a later list comes later
    }
    [[unroll]] for (uint halving = 0u; halving <= HALVINGS; halving++) {
        uint step = max(DIVIDE_UP(BLOCK, 1u << halving) / 2u, 1u);
        [[unroll]] for (uint i = 0u; i < TOGETHER; i++)
            found[i] += compared_in_list(keys_in[found[i] + step - 1u]) <= bound[i] ? step : 0u;
    }
    [[unroll]] for (uint i = 0u; i < TOGETHER; i++)
        if (first + i < lists && first + i != own && bound[i] <= compared)
            before += found[i] - (first + i) * BLOCK;
    return before;
}

shared uint ranks[SEARCHERS];

// A workgroup takes SEARCHERS keys. Each of its teams searches other lists for them.
void main() {
    uint searcher = gl_LocalInvocationIndex % SEARCHERS, team = gl_LocalInvocationIndex / SEARCHERS;
    uint count = listed_count(), lists = DIVIDE_UP(count, BLOCK);
    if (group_index() * SEARCHERS >= count)
        return;
    uint own = group_index() * SEARCHERS + searcher, at = min(own, count - 1u), key = keys_in[at];
#if HAS_VALUES
    uint value = values_in[at];
#else
    uint value = 0u;
#endif
    if (team == 0u)
        ranks[searcher] = at % BLOCK;
    barrier();
    if (team * TOGETHER < lists)
        atomicAdd(ranks[searcher], count_before(compared_in_list(key), at / BLOCK, team * TOGETHER, lists));
    barrier();
    if (team == 0u && own == at)
        write_ranked(ranks[searcher], key, value);
}
