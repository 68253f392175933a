// Turns WORKGROUP tiles into pieces of equal size. Neighbouring tiles that the viewport treats
// alike are joined into a run, and each visible run is cut into blocks. So a dense tile is shared
// among many workgroups, and many sparse tiles go to one.
#include "wgsl/dispatch.wgsl"
#include "wgsl/view.wgsl"
#include "wgsl/workgroup_scan.wgsl"
#include "piece.wgsl"

override WORKGROUP: u32;
override BLOCK: u32;  // the most primitives in a piece
override ALONE: bool; // one workgroup plans all the tiles, so no pass need reset the queue

const HIDDEN = 0u;
const PARTLY_VISIBLE = 1u;
const WHOLLY_VISIBLE = 2u;

struct Queue {
    groups: array<atomic<u32>, 3>, // of the indirect dispatch
    piece_count: atomic<u32>,
}

@group(0) @binding(4) var<uniform> most_groups: vec2u; // along x and y
@group(0) @binding(5) var<storage, read_write> queue: Queue;
@group(0) @binding(6) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(7) var<storage, read_write> pieces: array<Piece>;

var<workgroup> run_starts: array<u32, WORKGROUP + 1u>; // in `primitives`
var<workgroup> run_kinds: array<u32, WORKGROUP>;
// The pieces, and the primitives to be copied, in this workgroup's runs before each one.
var<workgroup> pieces_before: array<u32, WORKGROUP>;
var<workgroup> copies_before: array<u32, WORKGROUP>;
var<workgroup> first_piece: u32;
var<workgroup> first_copy: u32;

fn divide_up(value: u32, step: u32) -> u32 {
    return (value + step - 1u) / step;
}

fn kind_of(tile: u32) -> u32 {
    let bounds = tile_bounds[tile];
    if in_view(bounds.xy) && in_view(bounds.zw) {
        return WHOLLY_VISIBLE;
    }
    return select(HIDDEN, PARTLY_VISIBLE, meets_view(bounds));
}

// Returns the number of runs. Invocations past the last tile repeat it, and so start none.
fn find_runs(first_tile: u32, me: u32) -> u32 {
    let last_tile = arrayLength(&tile_bounds) - 1u;
    let tile = min(first_tile + me, last_tile);
    let range = tile_ranges[tile];
    let kind = kind_of(tile);
    let starts_run = (kind != kind_of(min(first_tile + max(me, 1u) - 1u, last_tile))) | (me == 0u);
    let runs = workgroup_scan(u32(starts_run), me);
    if starts_run {
        run_starts[runs.before] = range.start;
        run_kinds[runs.before] = kind;
    }
    if me == WORKGROUP - 1u {
        run_starts[runs.total] = range.start + range.count;
    }
    workgroupBarrier();
    return runs.total;
}

fn empty_queue() {
    atomicStore(&total, 0u);
    atomicStore(&queue.groups[0], 0u);
    atomicStore(&queue.groups[1], 1u);
    atomicStore(&queue.groups[2], 1u);
    atomicStore(&queue.piece_count, 0u);
}

// Claims places in the queue and the output, and sizes the dispatch to cover them. No axis of the
// dispatch shrinks as the count grows, so the largest of each is right.
fn reserve(new_pieces: u32, new_copies: u32) {
    if ALONE {
        empty_queue();
    }
    if new_pieces == 0u {
        return;
    }
    let first = atomicAdd(&queue.piece_count, new_pieces);
    first_piece = first;
    first_copy = atomicAdd(&total, new_copies);
    let lines = divide_up(first + new_pieces, most_groups.x);
    atomicMax(&queue.groups[0], min(first + new_pieces, most_groups.x));
    if lines > 1u {
        atomicMax(&queue.groups[1], min(lines, most_groups.y));
        atomicMax(&queue.groups[2], divide_up(lines, most_groups.y));
    }
}

// An invocation measures one run. Returns the number of pieces.
fn measure_runs(run: u32) -> u32 {
    let kind = run_kinds[run]; // HIDDEN past the last run, since workgroup memory starts as zeros
    let count = select(0u, run_starts[run + 1u] - run_starts[run], kind != HIDDEN);
    let new_pieces = workgroup_scan(divide_up(count, BLOCK), run);
    workgroupBarrier();
    let new_copies = workgroup_scan(select(0u, count, kind == WHOLLY_VISIBLE), run);
    pieces_before[run] = new_pieces.before;
    copies_before[run] = new_copies.before;
    if run == 0u {
        reserve(new_pieces.total, new_copies.total);
    }
    workgroupBarrier();
    return new_pieces.total;
}

// The last run that starts at or before `piece`.
fn run_holding(piece: u32, runs: u32) -> u32 {
    var run = 0u;
    for (var step = 1u << firstLeadingBit(runs); step > 0u; step >>= 1u) {
        if run + step < runs && pieces_before[run + step] <= piece {
            run += step;
        }
    }
    return run;
}

@compute @workgroup_size(1)
fn reset() {
    empty_queue();
}

@compute @workgroup_size(WORKGROUP)
fn plan(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let first_tile = group_index(dispatch) * WORKGROUP;
    if first_tile >= arrayLength(&tile_bounds) {
        return;
    }
    let runs = find_runs(first_tile, me);
    let new_pieces = measure_runs(me);
    // Shared out by piece and not by run, since one tile may hold every primitive.
    for (var piece = me; piece < new_pieces; piece += WORKGROUP) {
        let run = run_holding(piece, runs);
        let offset = (piece - pieces_before[run]) * BLOCK;
        let first = run_starts[run] + offset;
        let count = min(run_starts[run + 1u] - first, BLOCK);
        let copy = first_copy + copies_before[run] + offset;
        let destination = select(NEEDS_TEST, copy, run_kinds[run] == WHOLLY_VISIBLE);
        pieces[first_piece + piece] = Piece(first, count, destination, 0u);
    }
}
