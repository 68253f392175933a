// Ranks a block of saved tiles, claims one run of the output for each tile, and writes the indices.
//
// `direct` writes straight to memory, a partial cache line for every feature. `staged` first puts
// the block in tile order in workgroup memory, one WINDOW at a time, so that neighbouring
// invocations write neighbouring words.
#include "wgsl/dispatch.wgsl"
#include "wgsl/workgroup_scan.wgsl"
#include "bundle.wgsl"

override BUNDLES: u32; // for each invocation, up to 4
override WINDOW: u32;  // a multiple of WORKGROUP, and at least TILES
override BLOCK = WORKGROUP * BUNDLES * BUNDLE; // at most 2^15

@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage> saved: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> cursor: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> binned: array<u32>;

var<workgroup> stage: array<u32, WINDOW>;

// An item is a feature's tile above its rank in that tile, or later above its slot in the block.
// Only constants index these, so that they stay in registers.
var<private> items: array<Bundle, 4>;

fn load_tiles(block_start: u32, bundle: u32) -> Bundle {
    let at = block_start / BUNDLE + bundle;
    let packed = saved[min(at, arrayLength(&saved) - 1u)];
    return unpack_tiles(select(vec4u(~0u), packed, at < arrayLength(&saved)));
}

fn ranked(tiles: Bundle) -> Bundle {
    let ranks = tally_bundle(tiles);
    return Bundle(
        (tiles.first << vec4u(HALF_BITS)) | ranks.first,
        (tiles.second << vec4u(HALF_BITS)) | ranks.second);
}

// Every load is issued before the first atomic.
fn rank_items(block_start: u32, me: u32) {
    items[0] = load_tiles(block_start, me);
    if BUNDLES > 1u { items[1] = load_tiles(block_start, WORKGROUP + me); }
    if BUNDLES > 2u { items[2] = load_tiles(block_start, 2u * WORKGROUP + me); }
    if BUNDLES > 3u { items[3] = load_tiles(block_start, 3u * WORKGROUP + me); }
    items[0] = ranked(items[0]);
    if BUNDLES > 1u { items[1] = ranked(items[1]); }
    if BUNDLES > 2u { items[2] = ranked(items[2]); }
    if BUNDLES > 3u { items[3] = ranked(items[3]); }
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

fn write_bundle(bundle: Bundle, index: u32) {
    let features = features_in(index);
    write_four(bundle.first, features.first);
    write_four(bundle.second, features.second);
}

@compute @workgroup_size(WORKGROUP)
fn direct(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let block_start = group_index(dispatch) * BLOCK;
    if block_start >= n {
        return;
    }
    rank_items(block_start, me);
    for (var first = me; first < TILES; first += 4u * WORKGROUP) {
        let tiles = tiles_from(first);
        let positions = reserve_four(tiles, read_tally(tiles));
        atomicStore(&tally[tiles.x], positions.x);
        if tiles.y < TILES { atomicStore(&tally[tiles.y], positions.y); }
        if tiles.z < TILES { atomicStore(&tally[tiles.z], positions.z); }
        if tiles.w < TILES { atomicStore(&tally[tiles.w], positions.w); }
    }
    workgroupBarrier();
    let first = block_start / BUNDLE + me;
    write_bundle(items[0], first);
    if BUNDLES > 1u { write_bundle(items[1], first + WORKGROUP); }
    if BUNDLES > 2u { write_bundle(items[2], first + 2u * WORKGROUP); }
    if BUNDLES > 3u { write_bundle(items[3], first + 3u * WORKGROUP); }
}

// Leaves each tile's first slot in `tally`, and its output position less that slot in `stage`.
fn place_runs(me: u32) {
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

fn slotted(bundle: Bundle) -> Bundle {
    return Bundle(slot_four(bundle.first), slot_four(bundle.second));
}

// A bundle of one tile takes eight slots in a row. This spreads those over the banks.
fn staged_at(slot: u32) -> u32 {
    return slot ^ ((slot >> 5u) & 7u);
}

// A staged word is the tile above the feature's place in the block.
fn stage_four(quad: vec4u, places: vec4u, first_slot: u32) {
    let slots = (quad & vec4u(LOW_HALF)) - first_slot;
    let words = (quad & vec4u(~LOW_HALF)) | places;
    if slots.x < WINDOW { stage[staged_at(slots.x)] = words.x; }
    if slots.y < WINDOW { stage[staged_at(slots.y)] = words.y; }
    if slots.z < WINDOW { stage[staged_at(slots.z)] = words.z; }
    if slots.w < WINDOW { stage[staged_at(slots.w)] = words.w; }
}

fn stage_bundle(bundle: Bundle, index: u32, first_slot: u32) {
    let places = features_in(index);
    stage_four(bundle.first, places.first, first_slot);
    stage_four(bundle.second, places.second, first_slot);
}

// Four slots at a time, so that their reads of workgroup memory overlap.
fn write_window(block_start: u32, first_slot: u32, count: u32, me: u32) {
    for (var first = me; first < count; first += 4u * WORKGROUP) {
        let slots = first + WORKGROUP * vec4u(0, 1, 2, 3);
        let at = min(slots, vec4u(count - 1u));
        let words = vec4u(
            stage[staged_at(at.x)], stage[staged_at(at.y)],
            stage[staged_at(at.z)], stage[staged_at(at.w)]);
        let positions = read_tally(words >> vec4u(HALF_BITS)) + first_slot + slots;
        let features = block_start + (words & vec4u(LOW_HALF));
        binned[positions.x] = features.x;
        if slots.y < count { binned[positions.y] = features.y; }
        if slots.z < count { binned[positions.z] = features.z; }
        if slots.w < count { binned[positions.w] = features.w; }
    }
}

@compute @workgroup_size(WORKGROUP)
fn staged(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let block_start = group_index(dispatch) * BLOCK;
    if block_start >= n {
        return;
    }
    rank_items(block_start, me);
    place_runs(me);
    items[0] = slotted(items[0]);
    if BUNDLES > 1u { items[1] = slotted(items[1]); }
    if BUNDLES > 2u { items[2] = slotted(items[2]); }
    if BUNDLES > 3u { items[3] = slotted(items[3]); }
    workgroupBarrier();
    for (var tile = me; tile < TILES; tile += WORKGROUP) {
        atomicStore(&tally[tile], stage[tile]);
    }
    let count = min(n - block_start, BLOCK);
    for (var first_slot = 0u; first_slot < count; first_slot += WINDOW) {
        workgroupBarrier();
        stage_bundle(items[0], me, first_slot);
        if BUNDLES > 1u { stage_bundle(items[1], WORKGROUP + me, first_slot); }
        if BUNDLES > 2u { stage_bundle(items[2], 2u * WORKGROUP + me, first_slot); }
        if BUNDLES > 3u { stage_bundle(items[3], 3u * WORKGROUP + me, first_slot); }
        workgroupBarrier();
        write_window(block_start, first_slot, min(count - first_slot, WINDOW), me);
    }
}
