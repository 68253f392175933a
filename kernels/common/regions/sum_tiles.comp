#version 450
// For one region: turns each chunk's count in each tile into the count of the chunks before it, and
// writes each tile's total. A team has an invocation for each tile, and takes a stretch of chunks.
#include "layout.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Lists { Chunks lists[]; };
layout(binding = 2) buffer Shares { uint shares[]; };
layout(binding = 3) writeonly buffer Counts { uint counts[]; };

const uint TEAMS = WORKGROUP / REGION_TILES;
const uint BATCH = 4u; // loads in flight

shared uint team_sums[TEAMS][REGION_TILES];

uint region, cell;
Chunks chunks;

uint share_at(uint chunk) {
    return chunk_at(region, chunks, chunk) * REGION_TILES + cell;
}

uint[BATCH] load_batch(uint first, uint end) {
    uint batch[BATCH];
    [[unroll]] for (uint i = 0u; i < BATCH; i++)
        batch[i] = shares[share_at(min(first + i, end - 1u))] & (first + i < end ? ~0u : 0u);
    return batch;
}

void main() {
    region = group_index();
    if (region >= region_count())
        return;
    chunks = lists[region];
    cell = gl_LocalInvocationIndex % REGION_TILES;
    uint team = gl_LocalInvocationIndex / REGION_TILES, stretch = DIVIDE_UP(chunks.count, TEAMS);
    uint first = team * stretch, end = min(first + stretch, chunks.count), sum = 0u;
    for (uint chunk = first; chunk < end; chunk += BATCH) {
        uint batch[BATCH] = load_batch(chunk, end);
        [[unroll]] for (uint i = 0u; i < BATCH; i++)
            sum += batch[i];
    }
    team_sums[team][cell] = sum;
    barrier();

    uint before = 0u, tile;
    [[unroll]] for (uint other = 0u; other < TEAMS; other++)
        before += other < team ? team_sums[other][cell] : 0u;
    if (find_tile(corner_of(region), cell, tile) && team == TEAMS - 1u)
        counts[tile] = before + sum;
    for (uint chunk = first; chunk < end; chunk += BATCH) {
        uint batch[BATCH] = load_batch(chunk, end);
        [[unroll]] for (uint i = 0u; i < BATCH; i++) {
            if (chunk + i < end)
                shares[share_at(chunk + i)] = before;
            before += batch[i];
        }
    }
}
