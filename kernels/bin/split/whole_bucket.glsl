// The part of scatter.comp for a bucket that one workgroup has to itself. That workgroup counts it
// too, needs no global atomic, and writes it as one run.

// An item becomes its key, above its rank among the items of that key.
void rank_items(uint count) {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        by_key[own_key(k)] = own_key(k) << HALF;
    barrier();
    FOR_EACH_USED(item, count) {
        bool exists = place_in_block(item) < count;
        items[item] = atomicAdd(by_key[exists ? items[item] : own_key(0u)], uint(exists));
    }
    barrier();
}

// Leaves each key's first slot, above its count.
void scan_keys() {
    uint first = local_index() * KEYS_EACH, lengths[KEYS_EACH], sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        lengths[k] = by_key[first + k] & HALF_MASK;
        sum += lengths[k];
    }
    uint slot = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        by_key[first + k] = slot << HALF | lengths[k];
        slot += lengths[k];
    }
    barrier();
}

void write_table() {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        if (is_tile(own_key(k))) {
            counts[tile_for(own_key(k))] = by_key[own_key(k)] & HALF_MASK;
            starts[tile_for(own_key(k))] = piece.bucket_start + (by_key[own_key(k)] >> HALF);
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
    scan_keys();
    write_table();
    restore_indices(count);
    FOR_EACH_USED(item, count) {
        uint slot = (by_key[items[item] >> HALF] >> HALF) + (items[item] & HALF_MASK);
        items[item] = place_in_block(item) < count ? slot : count;
    }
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
