#version 450
// Turns WORKGROUP tiles into pieces of equal size. Neighbouring tiles that the viewport treats
// alike are joined into a run, and each visible run is cut into blocks. So a dense tile is shared
// among many workgroups, and many sparse tiles go to one.
#include "cull/tiles.glsl"
#include "indirect.glsl"
#include "piece.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 6) buffer Queue { uint groups[3]; uint piece_count; };
layout(binding = 7) writeonly buffer Pieces { Piece pieces[]; };
layout(push_constant) uniform Push { uvec2 most_groups; uint block; };

const uint HIDDEN = 0u, PARTLY_VISIBLE = 1u, WHOLLY_VISIBLE = 2u;

shared uint run_starts[WORKGROUP + 1u]; // in `primitives`
shared uint run_kinds[WORKGROUP];
// The pieces, and the primitives to be copied, in this workgroup's runs before each one.
shared uint pieces_before[WORKGROUP], copies_before[WORKGROUP];
shared uint first_piece, first_copy;

uint kind_of(uint tile) {
    vec4 bounds = tile_bounds[tile];
    if (COPIES != 0 && box_within(bounds, view.viewport))
        return WHOLLY_VISIBLE;
    return box_meets(bounds, view.viewport) ? PARTLY_VISIBLE : HIDDEN;
}

// Returns the number of runs. Invocations past the last tile repeat it, and so start none.
uint find_runs(uint first_tile) {
    uint me = local_index(), last_tile = tile_count() - 1u;
    uint tile = min(first_tile + me, last_tile);
    uint previous = min(first_tile + max(me, 1u) - 1u, last_tile);
    Range range = range_of(tile);
    uint kind = kind_of(tile);
    bool starts_run = kind != kind_of(previous) || me == 0u;
    uint runs, run = workgroup_scan(uint(starts_run), runs);
    if (starts_run) {
        run_starts[run] = range.start;
        run_kinds[run] = kind;
    }
    if (me == WORKGROUP - 1u)
        run_starts[runs] = range.start + range.count;
    barrier();
    return runs;
}

// Only ranges that overlap can make more pieces than there is room for.
uint pieces_that_fit(uint count) {
    return min(count, uint(pieces.length()));
}

// Claims places in the queue and the output, and sizes the dispatch to cover them.
void reserve(uint new_pieces, uint new_copies) {
#if ALONE
    // The only workgroup needs neither atomics nor a pass that resets them.
    first_piece = first_copy = 0u;
    piece_count = new_pieces;
    total = new_copies;
    uvec3 folded = fold_groups(pieces_that_fit(new_pieces), most_groups);
    groups = uint[](folded.x, folded.y, folded.z);
#else
    if (new_pieces == 0u)
        return;
    first_piece = atomicAdd(piece_count, new_pieces);
    first_copy = new_copies > 0u ? atomicAdd(total, new_copies) : 0u;
    uvec3 folded = fold_groups(pieces_that_fit(first_piece + new_pieces), most_groups);
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        if (axis == 0u || folded[axis] > 1u)
            atomicMax(groups[axis], folded[axis]);
#endif
}

// Returns the number of pieces.
uint measure_runs(uint runs) {
    uint run = local_index();
    uint kind = run < runs ? run_kinds[run] : HIDDEN;
    uint count = kind != HIDDEN ? max(run_starts[run + 1u], run_starts[run]) - run_starts[run] : 0u;
    uint new_pieces, new_copies;
    pieces_before[run] = workgroup_scan(DIVIDE_UP(count, block), new_pieces);
    barrier();
    copies_before[run] = workgroup_scan(kind == WHOLLY_VISIBLE ? count : 0u, new_copies);
    if (run == 0u)
        reserve(new_pieces, new_copies);
    barrier();
    return new_pieces;
}

// The last run that starts at or before `piece`.
uint run_holding(uint piece, uint runs) {
    uint run = 0u;
    for (uint step = 1u << findMSB(runs); step > 0u; step >>= 1)
        if (run + step < runs && pieces_before[run + step] <= piece)
            run += step;
    return run;
}

void main() {
    uint first_tile = group_index() * WORKGROUP;
    if (first_tile >= tile_count())
        return;
    uint runs = find_runs(first_tile);
    uint new_pieces = measure_runs(runs);
    if (new_pieces == 0u)
        return;
    new_pieces = min(new_pieces, uint(pieces.length()) - pieces_that_fit(first_piece));
    // Shared out by piece and not by run, since one tile may hold every primitive.
    for (uint piece = local_index(); piece < new_pieces; piece += WORKGROUP) {
        uint run = run_holding(piece, runs);
        uint offset = (piece - pieces_before[run]) * block;
        uint first = run_starts[run] + offset;
        uint count = min(run_starts[run + 1u] - first, block);
        bool copied = run_kinds[run] == WHOLLY_VISIBLE;
        uint destination = copied ? first_copy + copies_before[run] + offset : NEEDS_TEST;
        pieces[first_piece + piece] = Piece(first, count, destination, 0u);
    }
}
