#version 450
// One workgroup scans the segments' sizes into cursors, and cuts each segment into even pieces.
#include "piece.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer Sizes { uint sizes[]; };
layout(binding = 1) writeonly buffer Cursor { uint cursor[]; };
layout(binding = 2) writeonly buffer Pieces { Piece pieces[]; };
layout(push_constant) uniform Push { uint buckets, slabs, block, most_pieces; };

uint pieces_in(uint size, uint slab) {
    return max(DIVIDE_UP(size, block), slab == 0u ? 1u : 0u);
}

void list_bucket(uint bucket, uint bucket_start, uint next_piece) {
    uint begin = bucket_start;
    for (uint slab = 0u; slab < slabs; slab++) {
        uint size = sizes[bucket * slabs + slab], count = pieces_in(size, slab);
        uint end = begin + size, step = DIVIDE_UP(size, max(count, 1u));
        cursor[bucket * slabs + slab] = begin;
        for (uint i = 0u; i < count; i++) {
            uint taken = min(step, end - begin), flags = slab + i == 0u ? OPENS_BUCKET : 0u;
            pieces[next_piece++] = Piece(begin, bucket_start, slab << HALF | bucket, taken | flags);
            begin += taken;
        }
    }
}

void main() {
    uint features_before = 0u, pieces_before = 0u;
    for (uint first = 0u; first < buckets; first += WORKGROUP) {
        uint bucket = first + local_index(), features = 0u, count = 0u;
        for (uint slab = 0u; bucket < buckets && slab < slabs; slab++) {
            features += sizes[bucket * slabs + slab];
            count += pieces_in(sizes[bucket * slabs + slab], slab);
        }
        uint all_features, all_pieces;
        uint bucket_start = features_before + workgroup_scan(features, all_features);
        barrier();
        uint first_piece = pieces_before + workgroup_scan(count, all_pieces);
        barrier();
        if (bucket < buckets)
            list_bucket(bucket, bucket_start, first_piece);
        features_before += all_features;
        pieces_before += all_pieces;
    }
    for (uint spare = pieces_before + local_index(); spare < most_pieces; spare += WORKGROUP)
        pieces[spare] = Piece(0u, 0u, 0u, 0u);
}
