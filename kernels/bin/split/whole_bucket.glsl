// The part of scatter.comp for a bucket that one workgroup has to itself. That workgroup counts it
// too, needs no global atomic, and writes it as one run.

// Counts the keys in `by_key`. An item becomes its rank among those of its key.
void rank_items(uint count) {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        by_key[own_key(k)] = 0u;
    barrier();
    FOR_EACH_USED(item, count) {
        bool exists = place_in_block(item) < count;
        items[item] = atomicAdd(by_key[exists ? items[item] : own_key(0u)], uint(exists));
    }
    barrier();
}

void write_table() {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        if (is_tile(own_key(k))) {
            counts[tile_for(own_key(k))] = by_key[own_key(k)];
            starts[tile_for(own_key(k))] = piece.bucket_start + stage[own_key(k)];
        }
}

// Turns `words` into indices, each by the slab in whose segment it lay.
void restore_indices(uint count) {
    FOR_EACH_USED(item, count) words[item] &= INDEX_MASK;
    for (uint slab = 1u, begin = 0u; slab < SLABS; slab++) {
        begin += sizes[bucket_of(piece) * SLABS + slab - 1u];
        FOR_EACH_USED(item, count) words[item] += uint(place_in_block(item) >= begin) << INDEX_BITS;
    }
}

void write_bucket(uint count) {
    rank_items(count);
    scan_totals();
    barrier();
    write_table();
    FOR_EACH_USED(item, count) {
        uint slot = stage[key_in(words[item])] + items[item];
        items[item] = place_in_block(item) < count ? slot : count;
    }
    restore_indices(count);
    barrier();
    [[dont_unroll]] for (uint first_slot = 0u; first_slot < count; first_slot += WINDOW) {
        uint filled = min(count - first_slot, WINDOW);
        FOR_EACH_USED(item, count) {
            if (items[item] - first_slot < filled)
                stage[items[item] - first_slot] = words[item];
        }
        barrier();
        for (uint slot = gl_LocalInvocationIndex; slot < filled; slot += WORKGROUP)
            binned[piece.bucket_start + first_slot + slot] = stage[slot];
        barrier();
    }
}
