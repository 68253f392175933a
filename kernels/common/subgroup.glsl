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

// Masks take plain integer arithmetic, because AMD's compiler fails on the built-ins where a mask
// differs from lane to lane.
#if SUBGROUP <= 32
#define Lanes uint
#define NARROW(ballot) (ballot).x
const uint ALL_LANES = ~0u >> (32 - SUBGROUP);

uint only_lane(uint lane) {
    return 1u << lane;
}

uint lanes_before(uint lane) {
    return only_lane(lane) - 1u;
}

uint count_lanes(uint lanes) {
    return uint(bitCount(lanes));
}

// These two give ~0u for no lanes.
uint first_lane(uint lanes) {
    return uint(findLSB(lanes));
}

uint last_lane(uint lanes) {
    return uint(findMSB(lanes));
}
#else
#define Lanes uvec4
#define NARROW(ballot) (ballot)
const uvec4 ALL_LANES = uvec4(~0u, ~0u, uvec2(SUBGROUP > 64 ? ~0u : 0u));
const uvec4 WORD_STARTS = uvec4(0u, 32u, 64u, 96u);

uvec4 only_lane(uint lane) {
    return uvec4(equal(WORD_STARTS, uvec4(lane & ~31u))) << lane % 32u;
}

uvec4 lanes_before(uint lane) {
    return only_lane(lane) - uvec4(lessThanEqual(WORD_STARTS, uvec4(lane)));
}

uint count_lanes(uvec4 lanes) {
    uvec4 counts = uvec4(bitCount(lanes & ALL_LANES));
    return counts.x + counts.y + counts.z + counts.w;
}

uint first_lane(uvec4 lanes) {
    uvec4 firsts = uvec4(findLSB(lanes & ALL_LANES)) | WORD_STARTS;
    return min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));
}

uint last_lane(uvec4 lanes) {
    uvec4 ends = (uvec4(findMSB(lanes & ALL_LANES)) | WORD_STARTS) + 1u;
    return max(max(ends.x, ends.y), max(ends.z, ends.w)) - 1u;
}
#endif

Lanes lanes_where(bool condition) {
    return NARROW(subgroupBallot(condition));
}

// How many of `lanes` come before this one.
uint rank_among(Lanes lanes) {
    return count_lanes(lanes & lanes_before(gl_SubgroupInvocationID));
}

// The lanes whose value has the same low `bits` as this one's, at one ballot a bit.
Lanes lanes_matching(uint value, const uint bits) {
    Lanes same = ALL_LANES;
    [[unroll]] for (uint bit = 0u; bit < bits; bit++) {
        bool set = (value & (1u << bit)) != 0u;
        Lanes ones = lanes_where(set);
        same &= set ? ones : ~ones;
    }
    return same;
}

// The sum of `value` over the lanes before this one, and in `total` over all. Each `width` lanes, a
// power of two, are summed apart.
//
// The built-in sums are not used. NVIDIA's driver 580 guards the instruction for subgroupAdd with
// the wrong predicate in some long shaders, which then get 0xffffffff. Its scans are also slower.
uint scan_lanes(uint value, const uint width, out uint total) {
    uint before = 0u;
    total = value;
    [[unroll]] for (uint bit = 0u; bit < 7u; bit++)
        if (1u << bit < width) {
            uint other = subgroupShuffleXor(total, 1u << bit);
            before += (gl_SubgroupInvocationID & 1u << bit) != 0u ? other : 0u;
            total += other;
        }
    return before;
}

uint sum_lanes(uint value) {
    uint total;
    scan_lanes(value, SUBGROUP, total);
    return total;
}

#endif
