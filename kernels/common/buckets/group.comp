#version 450
// Groups each block by bucket, keeping the order within a bucket, and notes where each run lies. A
// block stays where it is, so every write is whole, and nothing needs counting beforehand.
#include "in_order.glsl"
#include "runs.glsl"
#include "splitters.glsl"
layout(binding = 1) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 2) writeonly buffer Grouped { Pair grouped[]; };
layout(binding = 3) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 4) writeonly buffer Runs { uint runs[]; };

uint start, count, keys[ITEMS], values[ITEMS];

// Only the last block is short, and testing for that once keeps the tests out of the others' way.
// Its padding ends up last.
#define LOAD(items, source)                                           \
    if (count == BLOCK) {                                             \
        EACH_ROW(i)                                                   \
            items[i] = source[start + place_of(i)];                   \
    } else {                                                          \
        EACH_ROW(i) {                                                 \
            uint word = source[start + min(place_of(i), count - 1u)]; \
            items[i] = place_of(i) < count ? word : LAST_KEY;         \
        }                                                             \
    }

void load_values() {
#if READS_VALUES
    LOAD(values, values_in)
#else
    EACH_ROW(i)
        values[i] = start + place_of(i);
#endif
}

void write_runs() {
    uint buckets = bucket_count(), end = DIVIDE_UP(buckets, STRIP) * STRIP;
    [[dont_unroll]] for (uint bucket = gl_LocalInvocationIndex; bucket < end; bucket += WORKGROUP) {
        uint first = min(first_slot_of(min(bucket, buckets)), count);
        uint next = min(first_slot_of(min(bucket + 1u, buckets)), count);
        runs[run_at(group_index(), bucket)] = first | (next - first) << LENGTH_SHIFT;
    }
}

void write_block() {
    stage_in_order(keys);
#if HAS_VALUES
    EACH_ROW(row)
        keys[row] = stage[slot_in(row)];
#if HAS_CARGO
    EACH_ROW(i)
        values[i] = values[i] << PLACE_BITS | place_of(i);
#endif
    stage_in_order(values);
    EACH_ROW(row)
        values[row] = stage[slot_in(row)];
    EACH_ROW(row)
        grouped[start + slot_in(row)] = Pair(keys[row], values[row]);
#else
    EACH_ROW(row)
        grouped[start + slot_in(row)] = stage[slot_in(row)];
#endif
}

void main() {
    start = group_index() * BLOCK;
    if (start >= key_count())
        return;
    count = min(key_count() - start, BLOCK);
    LOAD(keys, keys_in)
    load_splitters(start);
    load_values(); // now, so that they arrive during the search
    find_buckets(keys);
    count_buckets();
    write_runs();
    take_in_turns();
    settle_slots();
    write_block();
}
