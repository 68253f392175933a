#version 450
// For one region: finds room for its list, turns each span's count into its position there, and
// cuts the list into chunks.
//
// The lists have room whenever the entries do, unless no binding is so large. A region that finds
// no room takes all boxes as its list, which is slow, and still right.
#include "layout.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Runs { uint runs[]; };
layout(binding = 2) buffer Totals { Taken taken; };
layout(binding = 3) writeonly buffer Lists { Chunks lists[]; };
layout(binding = 4) writeonly buffer Work { Chunk work[]; };

shared uint list_start, second_chunk;

bool has_room(uint start, uint records) {
    return records <= max_records - min(start, max_records);
}

// The whole of a region's list, and the length of its chunks.
Chunk list_of(uint start, uint records, out uint chunk_length) {
    bool fits = has_room(start, records);
    chunk_length = fits ? span_length() : longest_chunk;
    return Chunk(group_index(), fits ? max_n + start : 0u, fits ? records : feature_count());
}

uint chunks_in(Chunk list, uint chunk_length) {
    return max(DIVIDE_UP(list.count, chunk_length), 1u);
}

void main() {
    uint region = group_index(), me = local_index();
    if (region >= region_count())
        return;
    uint share = DIVIDE_UP(span_count(), WORKGROUP), row = region * span_count();
    uint first = row + me * share, end = min(first + share, row + span_count());
    uint sum = 0u, records, chunk_length;
    for (uint run = first; run < end; run++)
        sum += runs[run];
    uint position = workgroup_scan(sum, records);
    if (me == 0u) {
        list_start = atomicAdd(taken.records, records);
        Chunk list = list_of(list_start, records, chunk_length);
        second_chunk = atomicAdd(taken.chunks, chunks_in(list, chunk_length) - 1u);
    }
    barrier();

    position += has_room(list_start, records) ? list_start : max_records;
    for (uint run = first; run < end; run++) {
        uint count = runs[run];
        runs[run] = position;
        position += count;
    }
    Chunk list = list_of(list_start, records, chunk_length);
    Chunks chunks = Chunks(second_chunk, chunks_in(list, chunk_length));
    if (me == 0u)
        lists[region] = chunks;
    for (uint i = me; i < chunks.count; i += WORKGROUP) {
        uint before = i * chunk_length;
        work[chunk_at(region, chunks, i)] =
            Chunk(region, list.first + before, min(list.count - before, chunk_length));
    }
}
