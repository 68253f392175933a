#version 450
// Gathers a bucket's runs from all blocks, sorts it in shared memory, and writes it in its place.
#include "overflow.glsl"
layout(binding = 6) readonly buffer Splitters { uvec2 splitters[]; };

const uint LINE = 32u; // words that are written together

shared uint own_bucket, bucket_start, bucket_size;
// A bit for each place where a run begins. The stage has its source there, less the place. Each
// word begins a run too, so that a place needs only its own word.
shared uint run_heads[BLOCK / LANES];

uint keys[ITEMS], values[ITEMS];
uint leaving[ITEMS]; // the keys, or what stands for them in the output

void mark_run(uint place, uint end, uint offset) {
    if (place < end)
        atomicOr(run_heads[place / LANES], 1u << place % LANES);
    [[dont_unroll]] for (; place < end; place = (place | (LANES - 1u)) + 1u)
        stage[place] = offset;
}

void mark_runs(uint bucket) {
    if (gl_LocalInvocationIndex < BLOCK / LANES)
        run_heads[gl_LocalInvocationIndex] = 1u;
    if (gl_LocalInvocationIndex == 0u)
        bucket_start = 0u;
    uint size;
    Share share = find_runs(bucket, size);
    atomicAdd(bucket_start, share.earlier);
    if (gl_LocalInvocationIndex == 0u) {
        own_bucket = bucket;
        bucket_size = size;
    }
    [[unroll]] for (uint k = 0u; k < RUNS_EACH; k++) {
        uint place = share.place;
        share.place += length_of(share.runs[k]);
        mark_run(place, min(share.place, BLOCK), run_source(share, k) - place);
    }
    barrier();
}

// Places past `count` repeat the last. The barrier frees the stage, and sends all loads together.
void gather(uint count) {
    uint sources[ITEMS];
    if (has_items) {
        EACH_ROW(i)
            sources[i] = run_heads[min(place_of(i), count - 1u) / LANES];
        EACH_ROW(i) {
            uint place = min(place_of(i), count - 1u), heads = sources[i] << ~place % LANES;
            sources[i] = stage[place - 31u + uint(findMSB(heads))] + place;
        }
    }
    barrier();
    EACH_ITEM(i) {
        Pair pair = grouped[sources[i]];
        keys[i] = KEY_IN(pair);
        pair = outgoing(pair, sources[i]);
        leaving[i] = KEY_IN(pair);
#if HAS_VALUES
        values[i] = pair.y;
#endif
    }
}

// Rows are shifted so that they start on whole lines of the output.
uint first_slot(uint start) {
    uint slot = gl_LocalInvocationIndex - start % LINE;
    return min(slot, slot + WORKGROUP);
}

#define WRITE(words, output, start, count)                               \
    stage_in_order(words);                                               \
    for (uint slot = first_slot(start); slot < count; slot += WORKGROUP) \
        output[start + slot] = stage[slot];

void main() {
    if (group_index() >= bucket_count())
        return;
    // The last and first buckets have the widest ranges and take the longest, so they start first.
    uint last = bucket_count() - 1u, bucket = min(group_index() - 1u, last);
    uint least = splitters[tree_order(bucket)].x & (bucket == 0u ? 0u : ~0u);
    uint most = splitters[tree_order(min(bucket + 1u, last))].x | (bucket == last ? ~0u : 0u);
    mark_runs(bucket);
    uint start = bucket_start, count = min(bucket_size, BLOCK);
    has_items = place_of(0u) < count;
    gather(count);
    clear_bins();
    sort_keys(keys, count, least, most);
    WRITE(leaving, keys_out, start, count)
#if HAS_VALUES
    WRITE(values, values_out, start, count)
#endif
    // It reads shared memory, so that the rare path holds no registers through the usual one.
    if (bucket_size > BLOCK)
        finish_overflow(own_bucket, bucket_start, bucket_size);
}
