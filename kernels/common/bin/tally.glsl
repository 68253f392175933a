// A workgroup's private histogram of KEYS keys.
#ifndef TALLY_GLSL
#define TALLY_GLSL
#include "bundle.glsl"

const uint NO_KEY = KEYS; // stands in for features past the end
shared uint tally[KEYS + 1u];

void clear_tally() {
    for (uint key = gl_LocalInvocationIndex; key < KEYS; key += WORKGROUP)
        tally[key] = 0u;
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

#endif
