#version 450
#include "faults.glsl"
#include "grid.glsl"
layout(binding = 1) buffer Points { vec2 points[]; };
layout(binding = 2) buffer Counts { uint counts[]; };
layout(binding = 3) buffer Starts { uint starts[]; };
layout(binding = 4) buffer Cursor { uint cursor[]; };
layout(binding = 5) buffer Binned { uint binned[]; };
layout(binding = 6) buffer Runs { uint runs; };

const uint POISON = 0xdeadbeefu, RUNS_OF_A_PROOF = 2u;

uint faulty_tile(vec2 point) {
    if (fault == PASSES_DISAGREE && stage == SCATTER)
        point.x += 0.5 / grid.inv_size.x;
    uvec2 cell = cell_of(point);
    if (fault == NO_CLAMP)
        cell = uvec2((point - grid.origin) * grid.inv_size);
    if (fault == COLUMN_MAJOR || (fault == COLUMN_MAJOR_SCATTER && stage == SCATTER))
        return cell.x * grid.dims.y + cell.y;
    return cell.y * grid.dims.x + cell.x;
}

void scan() {
    uint sum = 0u, tiles = tile_count() - (fault == LAST_ROW_LOST ? grid.dims.x : 0u);
    for (uint tile = 0u; tile < tiles; tile++) {
        starts[tile] = sum - uint(fault == RANGES_OVERLAP && tile > 0u);
        sum += counts[tile];
    }
    runs++;
}

void main() {
    uint feature = gl_GlobalInvocationID.x;
    if (stage == SCAN) {
        if (feature == 0u)
            scan();
        return;
    }
    if (feature >= grid.n && fault != NO_TAIL_GUARD)
        return;
    uint tile = faulty_tile(points[feature]);
    if (stage == COUNT) {
        atomicAdd(counts[tile], 1u);
        return;
    }
    bool tired = fault == TIRES && runs - POISON > RUNS_OF_A_PROOF;
    binned[atomicAdd(cursor[tile], 1u)] = tired ? 0u : feature;
    if (fault == CHANGES_INPUT && feature == grid.n - 1u)
        points[feature].y += 1e-6;
}
