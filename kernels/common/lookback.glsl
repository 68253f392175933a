// A prefix sum across workgroups, within one pass. Each block publishes its own count, sums those of
// the blocks before it until it meets one that knows its prefix, and then publishes its own prefix.
//
// No device promises that an earlier workgroup runs while a later one waits. So a workgroup waits
// for only PATIENCE reads in all, and then counts the late block itself. The ideas are Merrill and
// Garland's decoupled look-back, and Smith, Levien and Owens's decoupled fallback.
//
// A state is one word, so it needs no ordering with other memory. An earlier pass zeroes them all.
#ifndef LOOKBACK_GLSL
#define LOOKBACK_GLSL
#extension GL_KHR_memory_scope_semantics : require

layout(binding = STATES_BINDING) buffer States { uint states[]; };

// States only grow: UNKNOWN, then OWN plus a count, then PREFIX plus a sum that includes the count.
const uint UNKNOWN = 0u, OWN = 1u, PREFIX = 1u << 31;

void publish(uint at, uint state) {
    atomicMax(states[at], state);
}

uint peek(uint at) {
    return atomicLoad(states[at], gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
}

uint amount_in(uint state) {
    return state - (state >= PREFIX ? PREFIX : OWN);
}

uint waits = 0u;

bool gives_up() {
    return ++waits > PATIENCE;
}

#endif
