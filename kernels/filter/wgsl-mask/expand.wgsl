// Turns a span of the mask into indices, in order. The two entry points differ in how they write.
#include "wgsl/dispatch.wgsl"
#include "wgsl/workgroup_scan.wgsl"

override WORKGROUP: u32; // a multiple of ITEMS
override ITEMS: u32;     // bits an invocation: a power of two up to 32
override PART: u32;      // features that share a count
override SCANNED: bool;  // whether `parts` holds offsets already, and not counts

const WORD_BITS = 32u;
override SPAN = WORKGROUP * ITEMS;

@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage> mask: array<u32>;
@group(0) @binding(2) var<storage> parts: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> total: u32;
@group(0) @binding(4) var<storage, read_write> survivors: array<u32>;

fn load_bits(first: u32) -> u32 {
    let word = mask[min(first / WORD_BITS, arrayLength(&mask) - 1u)];
    return select(0u, (word >> (first % WORD_BITS)) & (~0u >> (WORD_BITS - ITEMS)), first < n);
}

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

struct Share {
    bits: u32,       // this invocation's
    rank: u32,       // of its first survivor among the span's
    first_slot: u32, // of the span's survivors in the list
    count: u32,      // of the span's survivors
}

// The last span also writes the total.
fn take_share(span_start: u32, me: u32) -> Share {
    let bits = load_bits(span_start + me * ITEMS);
    let first_slot = survivors_before(span_start / PART, me);
    let scanned = workgroup_scan(countOneBits(bits), me);
    if n - span_start <= SPAN && me == 0u {
        total = first_slot + scanned.total;
    }
    return Share(bits, scanned.before, first_slot, scanned.total);
}

// A word of padding after every 32 keeps invocations whose ranks lie 32 apart in different banks.
var<workgroup> stage: array<u32, SPAN + SPAN / 32u>;

fn padded(rank: u32) -> u32 {
    return rank + rank / 32u;
}

// Each invocation walks its own set bits, so the work falls with the survival.
@compute @workgroup_size(WORKGROUP)
fn staged(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let span_start = group_index(dispatch) * SPAN;
    if span_start >= max(n, 1u) {
        return;
    }
    let share = take_share(span_start, me);
    var rank = share.rank;
    for (var bits = share.bits; bits != 0u; bits &= bits - 1u) {
        stage[padded(rank)] = span_start + me * ITEMS + firstTrailingBit(bits);
        rank++;
    }
    workgroupBarrier();
    for (var at = me; at < share.count; at += WORKGROUP) {
        survivors[share.first_slot + at] = stage[padded(at)];
    }
}

var<workgroup> bits_and_slots: array<vec2u, WORKGROUP>;

// Neighbouring invocations take neighbouring bits, and so write neighbouring slots.
@compute @workgroup_size(WORKGROUP)
fn direct(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let span_start = group_index(dispatch) * SPAN;
    if span_start >= max(n, 1u) {
        return;
    }
    let share = take_share(span_start, me);
    bits_and_slots[me] = vec2u(share.bits, share.first_slot + share.rank);
    workgroupBarrier();
    let my_bit = 1u << (me % ITEMS);
    for (var item = 0u; item < ITEMS; item++) {
        let owner = bits_and_slots[item * (WORKGROUP / ITEMS) + me / ITEMS];
        if (owner.x & my_bit) != 0u {
            let slot = owner.y + countOneBits(owner.x & (my_bit - 1u));
            survivors[slot] = span_start + item * WORKGROUP + me;
        }
    }
}
