// Copies or culls one piece, four primitives an invocation.
#include "wgsl/dispatch.wgsl"
#include "wgsl/view.wgsl"
#include "piece.wgsl"

override WORKGROUP: u32;
override BLOCK = 4u * WORKGROUP;

const PER_CACHE_LINE = 8u;

struct Queue {
    groups: vec3u,
    piece_count: u32,
}

@group(0) @binding(4) var<uniform> queue: Queue;
@group(0) @binding(5) var<storage> pieces: array<Piece>;
@group(0) @binding(6) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(7) var<storage, read_write> survivors: array<vec4f>;

var<workgroup> block_kept: atomic<u32>;
var<workgroup> block_output: u32;

// Neighbouring invocations take neighbouring places. A block that starts at `address` may start in
// the middle of a cache line, so the places are rotated until each subgroup's begin on a line.
fn places_of(me: u32, address: u32) -> vec4u {
    return (me + WORKGROUP * vec4u(0, 1, 2, 3) + BLOCK - address % PER_CACHE_LINE) % BLOCK;
}

// Places past the end repeat the last one. With no branch, all the loads are in flight together.
fn load(piece: Piece, places: vec4u) -> array<vec4f, 4> {
    let at = piece.first + min(places, vec4u(piece.count - 1u));
    return array(primitives[at.x], primitives[at.y], primitives[at.z], primitives[at.w]);
}

fn store(mine: array<vec4f, 4>, slots: vec4u, kept: vec4<bool>) {
    if kept.x { survivors[slots.x] = mine[0]; }
    if kept.y { survivors[slots.y] = mine[1]; }
    if kept.z { survivors[slots.z] = mine[2]; }
    if kept.w { survivors[slots.w] = mine[3]; }
}

// No test and no atomic: the plan has already reserved the output.
fn copy_piece(piece: Piece, me: u32) {
    let places = places_of(me, piece.destination);
    store(load(piece, places), piece.destination + places, places < vec4u(piece.count));
}

fn rank(kept: bool) -> u32 {
    if !kept {
        return 0u;
    }
    return atomicAdd(&block_kept, 1u);
}

fn cull_piece(piece: Piece, me: u32) {
    let places = places_of(me, piece.first);
    let mine = load(piece, places);
    let kept = (places < vec4u(piece.count)) &
        vec4(in_view(mine[0].xy), in_view(mine[1].xy), in_view(mine[2].xy), in_view(mine[3].xy));
    let ranks = vec4u(rank(kept.x), rank(kept.y), rank(kept.z), rank(kept.w));
    workgroupBarrier();
    let count = atomicLoad(&block_kept);
    if me == 0u && count > 0u {
        block_output = atomicAdd(&total, count);
    }
    workgroupBarrier();
    store(mine, block_output + ranks, kept);
}

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    if group_index(dispatch) >= queue.piece_count {
        return;
    }
    let piece = pieces[group_index(dispatch)];
    if piece.destination == NEEDS_TEST {
        cull_piece(piece, me);
    } else {
        copy_piece(piece, me);
    }
}
