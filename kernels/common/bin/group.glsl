// Writes a workgroup's block of features grouped by key, in runs.
//
// Scattering straight to memory costs a partial cache-line write for every feature. Here the block
// is first put in key order in shared memory, so that neighbouring invocations write neighbouring
// words. The longer the block, the longer the runs; a block may be longer than shared memory, and
// then passes through it one WINDOW at a time.
//
// KEYS is a multiple of WORKGROUP, ITEMS of BUNDLE, and a block has fewer than 2^16 features.
#ifndef GROUP_GLSL
#define GROUP_GLSL
#include "bundle.glsl"
#include "workgroup_scan.glsl"

// The including shader defines these.
uint reserve(uint key, uint count);     // claims a run of the output, and returns its start
uint staged_word(uint item, uint key);  // what passes through shared memory for an item
uint key_in(uint word);
void emit(uint position, uint word);
#if SCANS_TOTALS
// With these, `reserve` counts from the start of the key's range. Each workgroup finds those starts
// for itself, which is cheaper than a pass that only scans.
uint total_of(uint key);
void found_start(uint key, uint start);
#endif

const uint BLOCK = WORKGROUP * ITEMS;
const uint BUNDLES = ITEMS / BUNDLE;
const uint KEYS_EACH = KEYS / WORKGROUP;
const uint NO_KEY = KEYS; // for items past the end, which are grouped last and never written
const uint SLOT_SHIFT = 16u, KEY_MASK = (1u << SLOT_SHIFT) - 1u;
const uint ROWS_TOGETHER = 4u; // written in one step, so that their reads of shared memory overlap

// For each key in turn: its count, its first slot in the block, and its output position less that.
// The first two stand above the key itself, so that an atomic returns a finished item.
shared uint runs[KEYS + 1u];
// The word past the window takes whatever lies outside it, and is never read.
shared uint stage[SCANS_TOTALS != 0 && KEYS > WINDOW ? KEYS : WINDOW + 1u];

// The including shader puts each item's key here. It gains the item's slot, above the key.
uint items[ITEMS];

uint bundle_in_block(uint index) {
    return index * WORKGROUP + gl_LocalInvocationIndex;
}

uint place_in_block(uint item) {
    uint offset = item / BUNDLE * WORKGROUP * BUNDLE + item % BUNDLE * BUNDLE_STRIDE;
    return feature_in(gl_LocalInvocationIndex, 0u) + offset;
}

void rank_items(uint count) {
    // Not a constant, since NVIDIA's compiler wraps an atomic that adds a constant in a test for
    // equal addresses, which costs more than the atomic.
    uint one_slot = place_in_block(0u) < count ? 1u << SLOT_SHIFT : 0u;
    [[unroll]] for (uint first = 0u; first < ITEMS; first += BUNDLE) {
        uint keys[BUNDLE];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            keys[i] = items[first + i];
        if (all_alike(keys)) {
            uint ranked = atomicAdd(runs[keys[0]], BUNDLE << SLOT_SHIFT);
            [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
                items[first + i] = ranked + (i << SLOT_SHIFT);
        } else {
            [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
                items[first + i] = atomicAdd(runs[keys[i]], one_slot);
        }
    }
}

#if TWICE
void tally_items() {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        atomicAdd(runs[items[i]], 1u);
}
#endif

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

// Gives each key its slots and its run of the output. Keys need not take their slots in order, so
// neighbouring invocations take neighbouring keys, and their atomics coalesce.
void place_runs(uint count) {
    uint counts[KEYS_EACH], positions[KEYS_EACH], sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        uint key = k * WORKGROUP + local_index();
        counts[k] = TWICE != 0 ? runs[key] - key : runs[key] >> SLOT_SHIFT;
        positions[k] = counts[k] != 0u ? reserve(key, counts[k]) : 0u;
        sum += counts[k];
    }
    uint first_slot = workgroup_scan(sum, unused), slot = first_slot;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        runs[k * WORKGROUP + local_index()] = slot << SLOT_SHIFT | (TWICE != 0 ? k * WORKGROUP + local_index() : 0u);
        slot += counts[k];
    }
    if (local_index() == 0u)
        runs[NO_KEY] = count << SLOT_SHIFT;
    barrier();

#if TWICE
    rank_items(count);
#else
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        items[i] += runs[items[i] & KEY_MASK];
#endif
    slot = first_slot;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        positions[k] += (SCANS_TOTALS != 0 ? stage[k * WORKGROUP + local_index()] : 0u) - slot;
        slot += counts[k];
    }
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        runs[k * WORKGROUP + local_index()] = positions[k];
}

void write_slot(uint first_slot, uint slot) {
    uint word = stage[slot];
    emit(runs[key_in(word)] + first_slot + slot, word);
}

void write_window(uint first_slot, uint count) {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint item = items[i];
        if (WINDOW < BLOCK)
            item = min(item - (first_slot << SLOT_SHIFT), uint(WINDOW) << SLOT_SHIFT);
        stage[item >> SLOT_SHIFT] = staged_word(i, item & KEY_MASK);
    }
    barrier();
    const uint STEP = ROWS_TOGETHER * WORKGROUP;
    uint filled = min(count - first_slot, WINDOW), done = 0u;
    [[dont_unroll]] for (; done + STEP <= filled; done += STEP)
        [[unroll]] for (uint row = 0u; row < STEP; row += WORKGROUP)
            write_slot(first_slot, done + row + gl_LocalInvocationIndex);
    [[dont_unroll]] for (uint slot = done + gl_LocalInvocationIndex; slot < filled; slot += WORKGROUP)
        write_slot(first_slot, slot);
}

// All invocations call this together. The block's first `count` places hold features.
void write_grouped(uint count) {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        runs[k * WORKGROUP + local_index()] = k * WORKGROUP + local_index();
    if (local_index() == 0u)
        runs[NO_KEY] = NO_KEY;
#if SCANS_TOTALS
    scan_totals();
#else
    barrier();
#endif
    if (count < BLOCK) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            items[i] = place_in_block(i) < count ? items[i] : NO_KEY;
    }
#if TWICE
    tally_items();
#else
    rank_items(count);
#endif
    barrier();
    place_runs(count);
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
