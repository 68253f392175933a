// Saves each point's tile in 16 bits, and counts the tiles. Each workgroup takes a long span of the
// input, so that the global counters are touched rarely.
#include "wgsl/dispatch.wgsl"
#include "wgsl/grid.wgsl"
#include "bundle.wgsl"

@group(0) @binding(1) var<uniform> span: u32; // bundles a workgroup
@group(0) @binding(2) var<storage> points: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> saved: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;

// Places past the end repeat the last point, so that no load needs a branch.
fn tiles_of(features: vec4u) -> vec4u {
    let at = min(features, vec4u(grid.n - 1u));
    let tiles = vec4u(
        tile_of(points[at.x]), tile_of(points[at.y]),
        tile_of(points[at.z]), tile_of(points[at.w]));
    return select(vec4u(NO_TILE), tiles, features < vec4u(grid.n));
}

fn count_four(tiles: vec4u) {
    if tiles.x != NO_TILE { atomicAdd(&tally[tiles.x], 1u); }
    if tiles.y != NO_TILE { atomicAdd(&tally[tiles.y], 1u); }
    if tiles.z != NO_TILE { atomicAdd(&tally[tiles.z], 1u); }
    if tiles.w != NO_TILE { atomicAdd(&tally[tiles.w], 1u); }
}

fn load_bundle(bundle: u32) -> Bundle {
    let features = features_in(bundle);
    return Bundle(tiles_of(features.first), tiles_of(features.second));
}

fn count_bundle(bundle: u32, tiles: Bundle) {
    saved[bundle] = pack_tiles(tiles);
    if all_one_tile(tiles) {
        atomicAdd(&tally[tiles.first.x], BUNDLE);
    } else {
        count_four(tiles.first);
        count_four(tiles.second);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let first = group_index(dispatch) * span;
    let end = min(first + span, arrayLength(&saved));
    // Two bundles at a time: a small workgroup needs that many loads in flight.
    for (var bundle = first + me; bundle < end; bundle += 2u * WORKGROUP) {
        let tiles = load_bundle(bundle);
        let more_tiles = load_bundle(bundle + WORKGROUP);
        count_bundle(bundle, tiles);
        if bundle + WORKGROUP < end {
            count_bundle(bundle + WORKGROUP, more_tiles);
        }
    }
    workgroupBarrier();
    for (var tile = me; tile < TILES; tile += WORKGROUP) {
        let count = atomicLoad(&tally[tile]);
        if count != 0u {
            atomicAdd(&counts[tile], count);
        }
    }
}
