#version 450
// Sorts each block into a list. A list that will be merged is padded to a whole block.
#include "block.glsl"
#include "source.glsl"
layout(binding = 1) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 2) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 3) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 4) writeonly buffer ValuesOut { uint values_out[]; };

shared uint least, most;

// Also clears the bins.
void find_range(uint keys[ITEMS]) {
    if (gl_LocalInvocationIndex == 0u) {
        least = ~0u;
        most = 0u;
    }
    clear_bins();
    uint low = ~0u, high = 0u;
    EACH_ROW(i) {
        low = min(low, compared_in(keys[i]));
        high = max(high, compared_in(keys[i]));
    }
    atomicMin(least, low);
    atomicMax(most, high);
    barrier();
}

void main() {
    uint first = group_index() * BLOCK, keys[ITEMS], values[ITEMS];
    if (first >= listed_count())
        return;
    uint count = min(listed_count() - first, BLOCK);
    has_items = place_of(0u) < count;
    EACH_ROW(i) {
        uint listed = first + min(place_of(i), count - 1u), position = position_of(listed);
        keys[i] = keys_in[IS_DRAWN != 0 ? listed : position];
#if READS_VALUES
        values[i] = values_in[position];
#else
        values[i] = position;
#endif
    }
    find_range(keys);
    sort_keys(keys, count, least, most);
    stage_in_order(keys);
    EACH_ROW(row) {
        bool exists = slot_in(row) < count;
        if (IS_MERGED != 0 || exists)
            keys_out[first + slot_in(row)] = exists ? as_listed(stage[slot_in(row)]) : LAST_LISTED;
    }
#if HAS_VALUES
    stage_in_order(values);
    EACH_ROW(row)
        if (slot_in(row) < count)
            values_out[first + slot_in(row)] = stage[slot_in(row)];
#endif
}
