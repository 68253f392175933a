// Ranks a block of saved tiles, claims one run of the output for each tile, and writes the indices.
//
// `direct` writes straight to memory, a partial cache line for every feature. `staged` first puts
// the block in tile order in workgroup memory, one WINDOW at a time, so that neighbouring
// invocations write neighbouring words.
#include "wgsl/dispatch.wgsl"
#include "wgsl/workgroup_scan.wgsl"
#include "bundle.wgsl"

override BUNDLES: u32; // for each invocation, up to 8
override WINDOW: u32;  // a multiple of WORKGROUP, and at least TILES
override BLOCK = WORKGROUP * BUNDLES * BUNDLE; // at most 2^15

@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage> saved: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> cursor: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

// The word past the window takes whatever lies outside it, and is never read.
var<workgroup> stage: array<u32, WINDOW + 1u>;

// An item is a feature's tile above its rank in that tile, or later above its slot in the block.
// Only constants index these, so that they stay in registers.
var<private> items: array<Bundle, 8>;

// The invocation's place in the workgroup, and its block's first feature.
var<private> me: u32;
var<private> block_start: u32;

fn bundle_in_block(k: u32) -> u32 {
    return k * WORKGROUP + me;
}

fn load(k: u32) {
    if k < BUNDLES {
        let at = block_start / BUNDLE + bundle_in_block(k);
        let packed = saved[min(at, arrayLength(&saved) - 1u)];
        items[k] = unpack_tiles(select(vec4u(~0u), packed, at < arrayLength(&saved)));
    }
}

// What is no tile adds 0 to the last counter, which needs no branch.
fn rank_four(tiles: vec4u) -> vec4u {
    let at = min(tiles, vec4u(TILES - 1u));
    let one = vec4u(tiles != vec4u(NO_TILE));
    let ranks = vec4u(
        atomicAdd(&tally[at.x], one.x), atomicAdd(&tally[at.y], one.y),
        atomicAdd(&tally[at.z], one.z), atomicAdd(&tally[at.w], one.w));
    return (tiles << vec4u(HALF_BITS)) | ranks;
}

fn rank(k: u32) {
    if k >= BUNDLES {
        return;
    }
    if all_one_tile(items[k]) {
        let tile = items[k].first.x;
        let ranked = (tile << HALF_BITS) + atomicAdd(&tally[tile], BUNDLE) + vec4u(0, 1, 2, 3);
        items[k] = Bundle(ranked, ranked + 4u);
    } else {
        items[k] = Bundle(rank_four(items[k].first), rank_four(items[k].second));
    }
}

// Every load is issued before the first atomic.
fn rank_items() {
    load(0u); load(1u); load(2u); load(3u);
    load(4u); load(5u); load(6u); load(7u);
    rank(0u); rank(1u); rank(2u); rank(3u);
    rank(4u); rank(5u); rank(6u); rank(7u);
    workgroupBarrier();
}

// Four tiles of one invocation. Neighbours take neighbouring tiles, so their atomics coalesce.
fn tiles_from(first: u32) -> vec4u {
    return first + WORKGROUP * vec4u(0, 1, 2, 3);
}

// With 0 for what is no tile.
fn read_tally(tiles: vec4u) -> vec4u {
    let at = min(tiles, vec4u(TILES - 1u));
    let words = vec4u(
        atomicLoad(&tally[at.x]), atomicLoad(&tally[at.y]),
        atomicLoad(&tally[at.z]), atomicLoad(&tally[at.w]));
    return select(vec4u(), words, tiles < vec4u(TILES));
}

fn reserve(tile: u32, count: u32) -> u32 {
    if count == 0u {
        return 0u;
    }
    return atomicAdd(&cursor[tile], count);
}

fn reserve_four(tiles: vec4u, counts: vec4u) -> vec4u {
    return vec4u(
        reserve(tiles.x, counts.x), reserve(tiles.y, counts.y),
        reserve(tiles.z, counts.z), reserve(tiles.w, counts.w));
}

fn write_four(quad: vec4u, features: vec4u) {
    let tiles = quad >> vec4u(HALF_BITS);
    let positions = read_tally(tiles) + (quad & vec4u(LOW_HALF));
    if tiles.x != NO_TILE { binned[positions.x] = features.x; }
    if tiles.y != NO_TILE { binned[positions.y] = features.y; }
    if tiles.z != NO_TILE { binned[positions.z] = features.z; }
    if tiles.w != NO_TILE { binned[positions.w] = features.w; }
}

fn write(k: u32) {
    if k < BUNDLES {
        let features = features_in(block_start / BUNDLE + bundle_in_block(k));
        write_four(items[k].first, features.first);
        write_four(items[k].second, features.second);
    }
}

@compute @workgroup_size(WORKGROUP)
fn direct(dispatch: Dispatch, @builtin(local_invocation_index) index: u32) {
    let start = group_index(dispatch) * BLOCK;
    if start >= n {
        return;
    }
    me = index;
    block_start = start;
    rank_items();
    for (var first = me; first < TILES; first += 4u * WORKGROUP) {
        let tiles = tiles_from(first);
        let positions = reserve_four(tiles, read_tally(tiles));
        atomicStore(&tally[tiles.x], positions.x);
        if tiles.y < TILES { atomicStore(&tally[tiles.y], positions.y); }
        if tiles.z < TILES { atomicStore(&tally[tiles.z], positions.z); }
        if tiles.w < TILES { atomicStore(&tally[tiles.w], positions.w); }
    }
    workgroupBarrier();
    write(0u); write(1u); write(2u); write(3u);
    write(4u); write(5u); write(6u); write(7u);
}

// Leaves each tile's first slot in `tally`, and its output position less that slot in `stage`.
fn place_runs() {
    var sum = 0u;
    for (var first = me; first < TILES; first += 4u * WORKGROUP) {
        let tiles = tiles_from(first);
        let counts = read_tally(tiles);
        let positions = reserve_four(tiles, counts);
        sum += sum_of(counts);
        stage[tiles.x] = positions.x;
        if tiles.y < TILES { stage[tiles.y] = positions.y; }
        if tiles.z < TILES { stage[tiles.z] = positions.z; }
        if tiles.w < TILES { stage[tiles.w] = positions.w; }
    }
    var slot = workgroup_scan(sum, me).before;
    for (var tile = me; tile < TILES; tile += WORKGROUP) {
        let count = atomicLoad(&tally[tile]);
        atomicStore(&tally[tile], slot);
        stage[tile] -= slot;
        slot += count;
    }
    workgroupBarrier();
}

// Items of no tile get a slot that lies in no window.
fn slot_four(quad: vec4u) -> vec4u {
    let tiles = quad >> vec4u(HALF_BITS);
    return select(quad + read_tally(tiles), vec4u(~0u), tiles == vec4u(NO_TILE));
}

fn find_slots(k: u32) {
    if k < BUNDLES {
        items[k] = Bundle(slot_four(items[k].first), slot_four(items[k].second));
    }
}

// A staged word is the tile above the feature's place in the block.
fn stage_four(quad: vec4u, places: vec4u, first_slot: u32) {
    let slots = min((quad & vec4u(LOW_HALF)) - first_slot, vec4u(WINDOW));
    let words = (quad & vec4u(~LOW_HALF)) | places;
    stage[slots.x] = words.x;
    stage[slots.y] = words.y;
    stage[slots.z] = words.z;
    stage[slots.w] = words.w;
}

fn put(k: u32, first_slot: u32) {
    if k < BUNDLES {
        let places = features_in(me).first + k * WORKGROUP * BUNDLE;
        stage_four(items[k].first, places, first_slot);
        stage_four(items[k].second, places + 4u * BUNDLE_STRIDE, first_slot);
    }
}

// Four slots at a time, so that their reads of workgroup memory overlap.
fn write_window(first_slot: u32, count: u32) {
    for (var first = me; first < count; first += 4u * WORKGROUP) {
        let slots = first + WORKGROUP * vec4u(0, 1, 2, 3);
        let at = min(slots, vec4u(count - 1u));
        let words = vec4u(stage[at.x], stage[at.y], stage[at.z], stage[at.w]);
        let positions = read_tally(words >> vec4u(HALF_BITS)) + first_slot + slots;
        let features = block_start + (words & vec4u(LOW_HALF));
        binned[positions.x] = features.x;
        if slots.y < count { binned[positions.y] = features.y; }
        if slots.z < count { binned[positions.z] = features.z; }
        if slots.w < count { binned[positions.w] = features.w; }
    }
}

@compute @workgroup_size(WORKGROUP)
fn staged(dispatch: Dispatch, @builtin(local_invocation_index) index: u32) {
    let start = group_index(dispatch) * BLOCK;
    if start >= n {
        return;
    }
    me = index;
    block_start = start;
    rank_items();
    place_runs();
    find_slots(0u); find_slots(1u); find_slots(2u); find_slots(3u);
    find_slots(4u); find_slots(5u); find_slots(6u); find_slots(7u);
    workgroupBarrier();
    for (var tile = me; tile < TILES; tile += WORKGROUP) {
        atomicStore(&tally[tile], stage[tile]);
    }
    let count = min(n - start, BLOCK);
    for (var first = 0u; first < count; first += WINDOW) {
        workgroupBarrier();
        put(0u, first); put(1u, first); put(2u, first); put(3u, first);
        put(4u, first); put(5u, first); put(6u, first); put(7u, first);
        workgroupBarrier();
        write_window(first, min(count - first, WINDOW));
    }
}
