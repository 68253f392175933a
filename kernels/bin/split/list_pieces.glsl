// Lists the pieces, one for each invocation to describe. It borrows the shared memory of group.glsl:
// `stage` for the features before each bucket, and `by_key` for the pieces.

// Of one bucket's first `slab_count` slabs: the features, and the pieces that they would be cut into.
uvec2 measure_segments(uint bucket, uint slab_count) {
    uvec2 sum = uvec2(0u);
    for (uint slab = 0u; slab < SLABS; slab++) {
        uint size = sizes[bucket * SLABS + slab] * uint(slab < slab_count);
        sum += uvec2(size, DIVIDE_UP(size, PIECE));
    }
    return sum;
}

// A bucket that fits in one piece is not cut, whatever its slabs.
uvec2 measure_bucket(uint bucket) {
    uvec2 sum = measure_segments(min(bucket, key_count() - 1u), SLABS);
    return uvec2(sum.x, sum.x <= PIECE ? 1u : sum.y) * uint(bucket < key_count());
}

// Returns the number of pieces.
uint scan_buckets() {
    uvec2 own[KEYS_EACH], sum = uvec2(0u), start, total;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        own[k] = sum;
        sum += measure_bucket(local_index() * KEYS_EACH + k);
    }
    start.x = workgroup_scan(sum.x, total.x);
    barrier();
    start.y = workgroup_scan(sum.y, total.y);
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        stage[local_index() * KEYS_EACH + k] = start.x + own[k].x;
        by_key[local_index() * KEYS_EACH + k] = start.y + own[k].y;
    }
    barrier();
    return total.y;
}

// Each segment is cut evenly. `part` counts through all of the bucket's.
Piece describe_part(uint bucket, uint part) {
    uint flags = part == 0u ? OPENS_BUCKET : 0u;
    uint slab = 0u, begin = stage[bucket], size = sizes[bucket * SLABS];
    while (part >= DIVIDE_UP(size, PIECE)) {
        part -= DIVIDE_UP(size, PIECE);
        begin += size;
        size = sizes[bucket * SLABS + ++slab];
    }
    uint step = DIVIDE_UP(size, DIVIDE_UP(size, PIECE)), skipped = min(part * step, size);
    uint count = min(step, size - skipped);
    return Piece(begin + skipped, stage[bucket], slab << HALF | bucket, count | flags);
}

Piece describe(uint number) {
    uint bucket = 0u;
    for (uint step = KEYS / 2u; step > 0u; step /= 2u)
        bucket += by_key[bucket + step] <= number ? step : 0u;
    uint size = measure_bucket(bucket).x;
    if (size <= PIECE)
        return Piece(stage[bucket], stage[bucket], bucket, size | WHOLE_BUCKET);
    return describe_part(bucket, number - by_key[bucket]);
}

// All invocations call this together.
void list_pieces() {
    uint count = scan_buckets(), number = group_index() * WORKGROUP + local_index();
    if (number < count)
        pieces[number] = describe(number);
    else if (number < most_pieces)
        pieces[number] = Piece(0u, 0u, 0u, 0u);
    barrier();
}
