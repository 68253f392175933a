// A bundle is the eight features that one invocation handles together. They lie 32 apart, so that
// 32 neighbouring invocations read 256 neighbouring features, each load coalesced. Its members are
// spelt out, because WGSL cannot ask for a loop to be unrolled.
override WORKGROUP: u32; // a multiple of 32
override TILES: u32;

const BUNDLE = 8u;
const BUNDLE_STRIDE = 32u;
const HALF_BITS = 16u;
const LOW_HALF = 0xffffu;
const NO_TILE = 0xffffu; // for places past the end

// A word for each member.
struct Bundle {
    first: vec4u,
    second: vec4u,
}

// Starts as each tile's count in this workgroup. WGSL zeroes it.
var<workgroup> tally: array<atomic<u32>, TILES>;

fn features_in(bundle: u32) -> Bundle {
    let lane = bundle % BUNDLE_STRIDE;
    let first = (bundle - lane) * BUNDLE + lane + BUNDLE_STRIDE * vec4u(0, 1, 2, 3);
    return Bundle(first, first + 4u * BUNDLE_STRIDE);
}

fn pack_tiles(tiles: Bundle) -> vec4u {
    return tiles.first | (tiles.second << vec4u(HALF_BITS));
}

fn unpack_tiles(packed: vec4u) -> Bundle {
    return Bundle(packed & vec4u(LOW_HALF), packed >> vec4u(HALF_BITS));
}

// Real data comes in runs. Counting a bundle of one tile with one atomic keeps such data from
// queueing on one counter.
fn all_one_tile(tiles: Bundle) -> bool {
    let same = vec4u(tiles.first.x);
    return all(((tiles.first ^ same) | (tiles.second ^ same)) == vec4u()) && same.x != NO_TILE;
}
