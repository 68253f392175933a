// The first half of a grouped scatter: counts one block's features by key, and lists its runs.
// group.glsl is the second half. Here, in the pass that reads the input, this work hides behind the
// wait for memory.
//
// KEYS is a multiple of WORKGROUP.
#ifndef TALLY_GLSL
#define TALLY_GLSL
#include "bundle.glsl"
#include "workgroup_scan.glsl"

// The including shader defines these.
void add_to_total(uint key, uint count);
void write_run(uint key, uint run);

const uint KEYS_EACH = KEYS / WORKGROUP;
const uint NO_KEY = KEYS; // stands in for features past the end

shared uint tally[KEYS + 1u];

void clear_tally() {
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++)
        tally[k * WORKGROUP + gl_LocalInvocationIndex] = 0u;
    if (gl_LocalInvocationIndex == 0u)
        tally[NO_KEY] = 0u;
    barrier();
}

void tally_bundle(uint keys[BUNDLE]) {
    if (all_alike(keys)) {
        atomicAdd(tally[keys[0]], BUNDLE);
    } else {
        [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
            atomicAdd(tally[keys[i]], 1u);
    }
}

// Keys need not take their slots in order, so neighbouring invocations take neighbouring keys, and
// their atomics coalesce.
void write_runs(uint keys) {
    barrier();
    uint counts[KEYS_EACH], sum = 0u, unused;
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        uint key = k * WORKGROUP + local_index();
        counts[k] = tally[key];
        if (counts[k] != 0u)
            add_to_total(key, counts[k]);
        sum += counts[k];
    }
    uint slot = workgroup_scan(sum, unused);
    [[unroll]] for (uint k = 0u; k < KEYS_EACH; k++) {
        uint key = k * WORKGROUP + local_index();
        if (key < keys)
            write_run(key, slot << SLOT_SHIFT | counts[k]);
        slot += counts[k];
    }
}

#endif
