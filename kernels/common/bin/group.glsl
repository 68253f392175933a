// The second half of a grouped scatter, after tally.glsl: writes one block's features, in runs.
//
// Scattering straight to memory costs a partial cache-line write for every feature. Here the block
// is first grouped by key in shared memory, so that neighbouring invocations write neighbouring
// words. The longer the block, the longer the runs; a block may be longer than shared memory, and
// then passes through it one WINDOW at a time.
//
// With IN_ORDER, each key's features keep their order.
//
// KEYS is a multiple of WORKGROUP, ITEMS of BUNDLE, and a block has at most 2^15 features.
#ifndef GROUP_GLSL
#define GROUP_GLSL
#include "bundle.glsl"
#if SCANS_TOTALS
#include "workgroup_scan.glsl"
#endif
#ifdef SUBGROUP
#include "subgroup.glsl"
#endif

// The including shader defines these.
uint run_of(uint key);                 // as tally.glsl wrote it for this block; 0 past the last key
uint reserve(uint key, uint count);    // claims a run of the output, and returns where it starts
uint staged_word(uint item, uint key); // what passes through shared memory for an item
uint key_in(uint word);
void emit(uint position, uint word);
#if SCANS_TOTALS
// With these, each workgroup adds the totals of the earlier keys to what `reserve` returns. While
// there are few workgroups, that is cheaper than a pass that only scans.
uint total_of(uint key);
void found_start(uint key, uint start);
#endif

const uint BLOCK = WORKGROUP * ITEMS;
const uint BUNDLES = ITEMS / BUNDLE;
const uint KEYS_EACH = KEYS / WORKGROUP;
const uint NO_KEY = KEYS; // for items past the end, which are grouped last and never written
const uint ROWS_TOGETHER = 4u; // written in one step, so that their reads of shared memory overlap

// At first each key's next free slot, above the key itself, so that an atomic returns a finished
// item. Later, what turns one of the key's slots into its position in the output.
shared uint by_key[KEYS + 1u];
shared uint stage[STAGE_WORDS]; // a WINDOW, and before that what the scan and the ranking need

// The including shader puts each item's key here. It gains the item's slot, above the key.
uint items[ITEMS];

// Whether any invocation has a feature in the bundle that starts with this item.
bool row_is_used(uint item, uint count) {
    return item == 0u || item * WORKGROUP < count;
}

// Heads an unrolled loop over the items of those bundles.
#define FOR_EACH_USED(item, count)                                     \
    [[unroll]] for (uint bundle = 0u; bundle < ITEMS; bundle += BUNDLE) \
        if (row_is_used(bundle, count))                                \
            [[unroll]] for (uint i = 0u, item = bundle; i < BUNDLE; i++, item++)

uint own_key(uint k) {
    return k * WORKGROUP + gl_LocalInvocationIndex;
}

#if SCANS_TOTALS
// Leaves each key's start in `stage`.
void scan_totals() {
    uint totals[KEYS_EACH], sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        totals[k] = total_of(local_index() * KEYS_EACH + k);
        sum += totals[k];
    }
    uint start = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        stage[local_index() * KEYS_EACH + k] = start;
        found_start(local_index() * KEYS_EACH + k, start);
        start += totals[k];
    }
}
#endif

#ifdef IN_ORDER
#include "in_order.glsl"
#else
#include "any_order.glsl"
#endif

void write_slot(uint first_slot, uint slot) {
    uint word = stage[slot];
    emit(by_key[key_in(word)] + first_slot + slot, word);
}

void stage_item(uint item, uint first_slot) {
    uint slot = (items[item] >> SLOT_SHIFT) - first_slot;
    uint word = staged_word(item, items[item] & BELOW_SLOT);
    if (WINDOW >= BLOCK || slot < WINDOW)
        stage[slot] = word;
}

void write_window(uint first_slot, uint count) {
    FOR_EACH_USED(item, count) stage_item(item, first_slot);
    barrier();
    const uint STEP = ROWS_TOGETHER * WORKGROUP;
    uint me = gl_LocalInvocationIndex, filled = min(count - first_slot, WINDOW), done = 0u;
    [[dont_unroll]] for (; done + STEP <= filled; done += STEP)
        [[unroll]] for (uint row = 0u; row < STEP; row += WORKGROUP)
            write_slot(first_slot, done + row + me);
    [[dont_unroll]] for (uint slot = done + me; slot < filled; slot += WORKGROUP)
        write_slot(first_slot, slot);
}

// All invocations call this together. The block's first `count` places hold features.
void write_grouped(uint count) {
    // Runs are reserved now, and not when they were counted, so that neighbouring runs are written
    // at about the same time and meet in the cache. The answers are not needed until after ranking.
    uint own_runs[KEYS_EACH], to_output[KEYS_EACH];
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        own_runs[k] = run_of(own_key(k));
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        uint run_length = own_runs[k] & BELOW_SLOT;
        to_output[k] = run_length != 0u ? reserve(own_key(k), run_length) : 0u;
        by_key[own_key(k)] = own_runs[k] - run_length + own_key(k);
    }
#if SCANS_TOTALS
    scan_totals();
#endif
    if (gl_LocalInvocationIndex == 0u)
        by_key[NO_KEY] = count << SLOT_SHIFT | NO_KEY;
    barrier();

    take_slots(count);
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        to_output[k] += (SCANS_TOTALS != 0 ? stage[own_key(k)] : 0u) - (own_runs[k] >> SLOT_SHIFT);
    barrier();

    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        by_key[own_key(k)] = to_output[k];
#if WINDOW < WORKGROUP * ITEMS
    [[dont_unroll]] for (uint first_slot = 0u; first_slot < count; first_slot += WINDOW) {
        write_window(first_slot, count);
        barrier();
    }
#else
    write_window(0u, count);
#endif
}

#endif
