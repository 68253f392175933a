// Lane masks for any subgroup size from 4 to 128. The plan pins the size and passes it as SUBGROUP,
// and WORKGROUP is a multiple of it. Call these from all lanes together.
#ifndef SUBGROUP_GLSL
#define SUBGROUP_GLSL
#include "dispatch.glsl"
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

const uint SUBGROUPS = WORKGROUP / SUBGROUP;

uint local_index() {
    return gl_SubgroupID * SUBGROUP + gl_SubgroupInvocationID;
}

#if SUBGROUP <= 32
#define Lanes uint
#define NARROW(ballot) (ballot).x
uint count_lanes(uint lanes) {
    return uint(bitCount(lanes));
}
uint first_lane(uint lanes) {
    return uint(findLSB(lanes));
}
uint last_lane(uint lanes) {
    return uint(findMSB(lanes));
}
#else
#define Lanes uvec4
#define NARROW(ballot) (ballot)
uint count_lanes(uvec4 lanes) {
    return subgroupBallotBitCount(lanes);
}
uint first_lane(uvec4 lanes) {
    return subgroupBallotFindLSB(lanes);
}
uint last_lane(uvec4 lanes) {
    return subgroupBallotFindMSB(lanes);
}
#endif

Lanes lanes_where(bool condition) {
    return NARROW(subgroupBallot(condition));
}

// How many of `lanes` come before this one.
uint rank_among(Lanes lanes) {
    return count_lanes(lanes & NARROW(gl_SubgroupLtMask));
}

// The lanes whose value has the same low `bits` as this one's, at one ballot a bit.
Lanes lanes_matching(uint value, const uint bits) {
    Lanes same = Lanes(SUBGROUP < 32 ? (1u << SUBGROUP % 32) - 1u : ~0u);
    [[unroll]] for (uint bit = 0u; bit < bits; bit++) {
        bool set = (value & (1u << bit)) != 0u;
        Lanes ones = lanes_where(set);
        same &= set ? ones : ~ones;
    }
    return same;
}

#endif
