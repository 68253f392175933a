#version 450
// Cuts each segment into even pieces, one for each invocation to describe, and starts the segments'
// cursors. Every workgroup scans the buckets for itself.
#include "piece.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Sizes { uint sizes[]; };
layout(binding = 1) writeonly buffer Cursor { uint cursor[]; };
layout(binding = 2) writeonly buffer Pieces { Piece pieces[]; };
layout(push_constant) uniform Push { uint buckets, slabs, most_pieces; };

const uint BUCKETS = WORKGROUP * BUCKETS_EACH;

shared uvec2 before[BUCKETS]; // the features and the pieces of all earlier buckets

// A segment's features and pieces. Each has at least one piece, which starts its cursor.
uvec2 measure(uint bucket, uint slab) {
    uint size = sizes[bucket * slabs + slab];
    return uvec2(size, max(DIVIDE_UP(size, BLOCK), 1u));
}

// Returns the number of pieces.
uint scan_buckets() {
    uvec2 own[BUCKETS_EACH], sum = uvec2(0u), start, total;
    [[unroll]] for (uint k = 0u; k < BUCKETS_EACH; k++) {
        uint bucket = local_index() * BUCKETS_EACH + k;
        own[k] = sum;
        for (uint slab = 0u; bucket < buckets && slab < slabs; slab++)
            sum += measure(bucket, slab);
    }
    start.x = workgroup_scan(sum.x, total.x);
    barrier();
    start.y = workgroup_scan(sum.y, total.y);
    [[unroll]] for (uint k = 0u; k < BUCKETS_EACH; k++)
        before[local_index() * BUCKETS_EACH + k] = start + own[k];
    barrier();
    return total.y;
}

Piece describe(uint number) {
    uint bucket = 0u;
    for (uint step = BUCKETS / 2u; step > 0u; step /= 2u)
        bucket += before[bucket + step].y <= number ? step : 0u;

    uint slab = 0u;
    uvec2 start = before[bucket], segment = measure(bucket, 0u);
    while (start.y + segment.y <= number) {
        start += segment;
        segment = measure(bucket, ++slab);
    }
    uint part = number - start.y, step = DIVIDE_UP(segment.x, segment.y);
    uint skipped = min(part * step, segment.x), count = min(step, segment.x - skipped);
    if (part == 0u)
        cursor[bucket * slabs + slab] = start.x;
    uint flags = slab + part == 0u ? OPENS_BUCKET : 0u;
    return Piece(start.x + skipped, before[bucket].x, slab << HALF | bucket, count | flags);
}

void main() {
    uint count = scan_buckets(), number = group_index() * WORKGROUP + local_index();
    if (number < count)
        pieces[number] = describe(number);
    else if (number < most_pieces)
        pieces[number] = Piece(0u, 0u, 0u, 0u);
}
