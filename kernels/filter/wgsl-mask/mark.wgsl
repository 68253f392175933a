// Tests a block of features. Writes a bit for each, and a count for each PART of them.
#include "wgsl/dispatch.wgsl"
#include "wgsl/filter.wgsl"

override WORKGROUP: u32; // a multiple of 32
override ITEMS: u32;     // features an invocation: a multiple of 4, up to 32
override PART: u32;

const WORD_BITS = 32u;
override BLOCK = WORKGROUP * ITEMS;
override WORDS = BLOCK / WORD_BITS;
override PARTS = BLOCK / PART;
override ROWS = WORKGROUP / WORD_BITS;

@group(0) @binding(4) var<storage, read_write> mask: array<u32>;
@group(0) @binding(5) var<storage, read_write> counts: array<u32>;

// An invocation holds the bits of features that lie WORKGROUP apart, and a word of the mask holds
// those of neighbours, so they are transposed here. Rows are padded to start in different banks.
const ROW_STRIDE = WORD_BITS + 1u;
var<workgroup> kept_by: array<u32, ROWS * ROW_STRIDE>;
var<workgroup> part_counts: array<atomic<u32>, PARTS>;

fn pack_bits(bits: vec4u) -> u32 {
    return bits.x | (bits.y << 1u) | (bits.z << 2u) | (bits.w << 3u);
}

// A bit for each of four features that exists and survives. Every load is issued before the first
// test, to keep the memory busy. Places past the end repeat the last, so no load needs a branch.
fn test_four(first: u32) -> u32 {
    let places = first + WORKGROUP * vec4u(0, 1, 2, 3);
    let at = min(places, vec4u(chunk.count - 1u));
    let features = array(load(at.x), load(at.y), load(at.z), load(at.w));
    let kept = vec4(keeps(features[0]), keeps(features[1]), keeps(features[2]), keeps(features[3]));
    return pack_bits(vec4u(kept & (places < vec4u(chunk.count))));
}

fn gather_four(at: u32, item: u32) -> u32 {
    let kept = vec4u(kept_by[at], kept_by[at + 1u], kept_by[at + 2u], kept_by[at + 3u]);
    return pack_bits((kept >> vec4u(item)) & vec4u(1u));
}

fn gather_word(word: u32) -> u32 {
    let item = word / ROWS;
    let row_start = word % ROWS * ROW_STRIDE;
    var bits = 0u;
    for (var bit = 0u; bit < WORD_BITS; bit += 4u) {
        bits |= gather_four(row_start + bit, item) << bit;
    }
    return bits;
}

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let block_start = group_index(dispatch) * BLOCK;
    if block_start >= chunk.count {
        return;
    }
    var kept = 0u;
    for (var item = 0u; item < ITEMS; item += 4u) {
        kept |= test_four(block_start + item * WORKGROUP + me) << item;
    }
    kept_by[me + me / WORD_BITS] = kept;
    workgroupBarrier();
    let block = (chunk.first + block_start) / BLOCK;
    if me < WORDS {
        let bits = gather_word(me);
        mask[block * WORDS + me] = bits;
        atomicAdd(&part_counts[me / (WORDS / PARTS)], countOneBits(bits));
    }
    workgroupBarrier();
    if me < PARTS {
        counts[block * PARTS + me] = atomicLoad(&part_counts[me]);
    }
}
