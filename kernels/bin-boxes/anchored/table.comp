#version 450
// One workgroup writes the tile table, places each anchor's records, and cuts them into chunks.
//
// A box adds 1 at its anchor and at the corner opposite, and -1 at the other two. Running sums down
// the columns and then through all tiles leave 1 in each of its tiles. A corner past the last column
// falls on the next row, where those sums want it.
#include "workgroup_scan.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles, max_chunks; };
#include "bounded_grid.glsl"
#include "record.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Anchored { uint anchored[]; }; // counts, which become cursors
layout(binding = 2) buffer Corners { uint corners[]; };   // these become the tiles' cursors
layout(binding = 3) writeonly buffer Counts { uint counts[]; };
layout(binding = 4) writeonly buffer Starts { uint starts[]; };
layout(binding = 5) writeonly buffer Work { Chunk work[]; };

const uint EACH = KEYS / WORKGROUP;

// For each tile: at first its sum down its column, and then its first record.
shared uint by_tile[KEYS];
shared uint first_chunks[KEYS];

uint own_tile(uint k) {
    return local_index() * EACH + k;
}

uint[EACH] sums_before(uint values[EACH], out uint total) {
    uint sum = 0u, before[EACH];
    [[unroll]] for (uint k = 0u; k < EACH; k++)
        sum += values[k];
    sum = workgroup_scan(sum, total);
    barrier();
    [[unroll]] for (uint k = 0u; k < EACH; k++) {
        before[k] = sum;
        sum += values[k];
    }
    return before;
}

void sum_columns(inout uint values[EACH]) {
    for (uint step = grid_dims().x; step < tile_count(); step *= 2u) {
        [[unroll]] for (uint k = 0u; k < EACH; k++)
            by_tile[own_tile(k)] = values[k];
        barrier();
        [[unroll]] for (uint k = 0u; k < EACH; k++)
            values[k] += own_tile(k) >= step ? by_tile[own_tile(k) - step] : 0u;
        barrier();
    }
}

void write_table(uint values[EACH]) {
    sum_columns(values);
    uint unused, before[EACH] = sums_before(values, unused);
    [[unroll]] for (uint k = 0u; k < EACH; k++)
        values[k] += before[k];
    before = sums_before(values, unused);
    [[unroll]] for (uint k = 0u; k < EACH; k++)
        if (own_tile(k) < tile_count()) {
            counts[own_tile(k)] = values[k];
            starts[own_tile(k)] = corners[own_tile(k)] = before[k];
        }
}

// The last tile whose first chunk is at most this one.
uint anchor_of(uint chunk) {
    uint tile = 0u;
    [[unroll]] for (uint bit = TILE_BITS; bit > 0u; bit--) {
        uint probe = min(tile + (1u << (bit - 1u)), KEYS - 1u);
        tile = first_chunks[probe] <= chunk ? probe : tile;
    }
    return tile;
}

// An anchor's chunks have equal shares of its records.
Chunk chunk_at(uint chunk, uint all_records) {
    uint tile = anchor_of(chunk), first = by_tile[tile], next = by_tile[min(tile + 1u, KEYS - 1u)];
    uint records = (tile + 1u < KEYS ? next : all_records) - first;
    uint share = DIVIDE_UP(records, max(DIVIDE_UP(records, CHUNK), 1u));
    uint before = min((chunk - first_chunks[tile]) * share, records);
    return Chunk(tile, first + before, min(records - before, share));
}

// All invocations share out the chunks, since one anchor may have most of them. Spare ones are empty.
void write_work(uint records[EACH]) {
    uint chunks[EACH], all_records, unused;
    [[unroll]] for (uint k = 0u; k < EACH; k++)
        chunks[k] = DIVIDE_UP(records[k], CHUNK);
    uint firsts[EACH] = sums_before(records, all_records);
    chunks = sums_before(chunks, unused);
    [[unroll]] for (uint k = 0u; k < EACH; k++) {
        by_tile[own_tile(k)] = firsts[k];
        first_chunks[own_tile(k)] = chunks[k];
        if (own_tile(k) < tile_count())
            anchored[own_tile(k)] = firsts[k];
    }
    barrier();
    for (uint chunk = gl_LocalInvocationIndex; chunk < max_chunks; chunk += WORKGROUP)
        work[chunk] = chunk_at(chunk, all_records);
}

void main() {
    uint records[EACH], marks[EACH];
    [[unroll]] for (uint k = 0u; k < EACH; k++) {
        bool exists = own_tile(k) < tile_count();
        records[k] = exists ? anchored[own_tile(k)] : 0u;
        marks[k] = exists ? corners[own_tile(k)] + records[k] : 0u;
    }
    write_table(marks);
    write_work(records);
}
