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
const uint SLOT_BITS = 16u, SLOT_MASK = (1u << SLOT_BITS) - 1u;

// For each key in turn: its count, its first slot in the block, and its output position less that.
shared uint runs[KEYS + 1u];
shared uint stage[SCANS_TOTALS != 0 && KEYS > WINDOW ? KEYS : WINDOW];

// The including shader puts each item's key here. It becomes the key above the item's slot.
uint items[ITEMS];

uint bundle_in_block(uint index) {
    return index * WORKGROUP + local_index();
}

uint place_in_block(uint item) {
    return feature_in(bundle_in_block(item / BUNDLE), item % BUNDLE);
}

// A bundle of one key takes eight slots in a row. This spreads those over the banks.
uint staged_at(uint slot) {
    return slot ^ (slot >> 5 & 7u);
}

void rank_items() {
    [[unroll]] for (uint first = 0u; first < ITEMS; first += BUNDLE) {
        uint keys[BUNDLE];
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            keys[i] = items[first + i];
        if (all_alike(keys)) {
            uint ranked = keys[0] << SLOT_BITS | atomicAdd(runs[keys[0]], BUNDLE);
            [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
                items[first + i] = ranked + i;
        } else {
            [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
                items[first + i] = keys[i] << SLOT_BITS | atomicAdd(runs[keys[i]], 1u);
        }
    }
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

// Gives each key its slots and its run of the output. Keys need not take their slots in order, so
// neighbouring invocations take neighbouring keys, and their atomics coalesce.
void place_runs(uint count) {
    uint counts[KEYS_EACH], positions[KEYS_EACH], sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        uint key = k * WORKGROUP + local_index();
        counts[k] = runs[key];
        positions[k] = counts[k] != 0u ? reserve(key, counts[k]) : 0u;
        sum += counts[k];
    }
    uint slot = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        runs[k * WORKGROUP + local_index()] = slot;
        slot += counts[k];
    }
    if (local_index() == 0u)
        runs[NO_KEY] = count;
    barrier();

    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        items[i] += runs[items[i] >> SLOT_BITS];
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        uint key = k * WORKGROUP + local_index();
        positions[k] += (SCANS_TOTALS != 0 ? stage[key] : 0u) - runs[key];
    }
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        runs[k * WORKGROUP + local_index()] = positions[k];
}

void write_window(uint first_slot, uint count) {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint slot = (items[i] & SLOT_MASK) - first_slot;
        if (WINDOW >= BLOCK || slot < WINDOW)
            stage[staged_at(slot)] = staged_word(i, items[i] >> SLOT_BITS);
    }
    barrier();
    // The common case has no branch, so its reads of shared memory overlap.
    if (first_slot + WINDOW <= count) {
        [[unroll]] for (uint row = 0u; row < WINDOW; row += WORKGROUP) {
            uint slot = row + local_index(), word = stage[staged_at(slot)];
            emit(runs[key_in(word)] + first_slot + slot, word);
        }
    } else {
        for (uint slot = local_index(); first_slot + slot < count; slot += WORKGROUP) {
            uint word = stage[staged_at(slot)];
            emit(runs[key_in(word)] + first_slot + slot, word);
        }
    }
}

// All invocations call this together. The block's first `count` places hold features.
void write_grouped(uint count) {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        runs[k * WORKGROUP + local_index()] = 0u;
    if (local_index() == 0u)
        runs[NO_KEY] = 0u;
#if SCANS_TOTALS
    scan_totals();
#else
    barrier();
#endif
    if (count < BLOCK) {
        [[unroll]] for (uint i = 0u; i < ITEMS; i++)
            items[i] = place_in_block(i) < count ? items[i] : NO_KEY;
    }
    rank_items();
    barrier();
    place_runs(count);
    write_window(0u, count);
#if WINDOW < WORKGROUP * ITEMS
    for (uint first_slot = WINDOW; first_slot < count; first_slot += WINDOW) {
        barrier();
        write_window(first_slot, count);
    }
#endif
}

#endif
