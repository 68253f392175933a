// Turns a span of the mask into indices, in order. An invocation loads one word of it.
#include "wgsl/dispatch.wgsl"
#include "wgsl/workgroup_scan.wgsl"

override WORKGROUP: u32; // a multiple of 32
override PART: u32;      // features that share a count
override SCANNED: bool;  // whether `parts` holds offsets already, and not counts

const WORD_BITS = 32u;
override SPAN = WORKGROUP * WORD_BITS;

@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage> mask: array<u32>;
@group(0) @binding(2) var<storage> parts: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> total: u32;
@group(0) @binding(4) var<storage, read_write> survivors: array<u32>;

var<workgroup> bits_and_slots: array<vec2u, WORKGROUP>;

// Counts 4 * quad to 4 * quad + 3, with zeros from `end` on. `end` is not 0.
fn load_counts(quad: u32, end: u32) -> vec4u {
    let counts = parts[min(quad, (end - 1u) / 4u)];
    return select(vec4u(), counts, 4u * quad + vec4u(0, 1, 2, 3) < vec4u(end));
}

// Adding up the earlier counts here saves a pass, and waits for no other workgroup.
fn survivors_before(part: u32, me: u32) -> u32 {
    if SCANNED {
        return select(0u, parts[part / 4u][part % 4u], part > 0u); // no features, no offset
    }
    var sums = vec4u();
    for (var first = 0u; 4u * first < part; first += 4u * WORKGROUP) {
        let at = first + me + WORKGROUP * vec4u(0, 1, 2, 3);
        sums += load_counts(at.x, part) + load_counts(at.y, part) +
            load_counts(at.z, part) + load_counts(at.w, part);
    }
    let sum = workgroup_scan(sum_of(sums), me).total;
    workgroupBarrier();
    return sum;
}

// Neighbouring invocations take neighbouring bits, and so write neighbouring slots.
fn expand(span_start: u32, me: u32) {
    let my_bit = 1u << (me % WORD_BITS);
    for (var row = 0u; row < WORD_BITS; row++) {
        let owner = bits_and_slots[row * (WORKGROUP / WORD_BITS) + me / WORD_BITS];
        if (owner.x & my_bit) != 0u {
            let slot = owner.y + countOneBits(owner.x & (my_bit - 1u));
            survivors[slot] = span_start + row * WORKGROUP + me;
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let span_start = group_index(dispatch) * SPAN;
    if span_start >= max(n, 1u) {
        return;
    }
    let word = span_start / WORD_BITS + me;
    let bits = select(0u, mask[min(word, arrayLength(&mask) - 1u)], word * WORD_BITS < n);
    let first_slot = survivors_before(span_start / PART, me);
    let ranks = workgroup_scan(countOneBits(bits), me);
    if n - span_start <= SPAN && me == 0u {
        total = first_slot + ranks.total;
    }
    bits_and_slots[me] = vec2u(bits, first_slot + ranks.before);
    workgroupBarrier();
    expand(span_start, me);
}
