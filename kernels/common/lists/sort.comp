#version 450
// Sorts each block into a list. A list that will be merged is padded to a whole block.
#include "block.glsl"
layout(binding = 1) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 2) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 3) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 4) writeonly buffer ValuesOut { uint values_out[]; };

void main() {
    uint first = group_index() * BLOCK, keys[ITEMS], values[ITEMS];
    if (first >= key_count())
        return;
    uint count = min(key_count() - first, BLOCK);
    EACH_ITEM(i) {
        uint position = first + min(place_of(i), count - 1u);
        keys[i] = keys_in[position];
#if READS_VALUES
        values[i] = values_in[position];
#else
        values[i] = position;
#endif
    }
    sort_keys(keys, count);
    stage_in_order(keys);
    EACH_ITEM(i)
        if (IS_MERGED != 0 || place_of(i) < count)
            keys_out[first + place_of(i)] = place_of(i) < count ? stage[place_of(i)] : LAST_KEY;
#if HAS_VALUES
    stage_in_order(values);
    EACH_ITEM(i)
        if (place_of(i) < count)
            values_out[first + place_of(i)] = stage[place_of(i)];
#endif
}
