// A prefix sum over the workgroup. It uses subgroup operations if SUBGROUP is defined.
#ifndef WORKGROUP_SCAN_GLSL
#define WORKGROUP_SCAN_GLSL
#include "dispatch.glsl"

// local_index() is the invocation's place in the workgroup. Index data by it and by nothing else,
// because subgroup lanes need not follow gl_LocalInvocationIndex.
//
// workgroup_scan(value, total) returns the sum of `value` over the invocations before this one. All
// must call it together. It holds a barrier; put another between two calls.

#ifdef SUBGROUP
#include "subgroup.glsl"

// Each of the first SCAN_ROWS lanes sums a row of the subgroups' sums.
const uint SCAN_ROW = DIVIDE_UP(SUBGROUPS, SUBGROUP);
const uint FEW_ROWS = SUBGROUPS > 16u ? SUBGROUP : SUBGROUPS > 8u ? 16u : 8u;
const uint SCAN_ROWS = FEW_ROWS > SUBGROUP ? SUBGROUP : FEW_ROWS;
shared uint scan_sums[SUBGROUPS];

uint workgroup_scan(uint value, out uint total) {
    uint own_sum, before = scan_lanes(value, SUBGROUP, own_sum);
    if (gl_SubgroupInvocationID == 0u)
        scan_sums[gl_SubgroupID] = own_sum;
    barrier();
    uint row = 0u, earlier = 0u;
    [[unroll]] for (uint i = 0u; i < SCAN_ROW; i++) {
        uint other = gl_SubgroupInvocationID % SCAN_ROWS * SCAN_ROW + i;
        uint sum = scan_sums[min(other, SUBGROUPS - 1u)];
        earlier += i < gl_SubgroupID % SCAN_ROW ? sum : 0u;
        row += other < SUBGROUPS ? sum : 0u;
    }
    earlier += scan_lanes(row, SCAN_ROWS, total);
    return subgroupShuffle(earlier, gl_SubgroupID / SCAN_ROW) + before;
}

#else

uint local_index() {
    return gl_LocalInvocationIndex;
}

// A few invocations each sum one row serially, which takes far fewer barriers than a tree.
const uint SCAN_ROW = WORKGROUP > 256 ? 32u : WORKGROUP > 64 ? 16u : 8u;
const uint SCAN_ROWS = DIVIDE_UP(WORKGROUP, SCAN_ROW);
shared uint scan_values[SCAN_ROWS * (SCAN_ROW + 1u)]; // padded: rows start in different banks
shared uint scan_sums[SCAN_ROWS];

uint workgroup_scan(uint value, out uint total) {
    uint me = local_index(), my_row = me / SCAN_ROW;
    scan_values[me + my_row] = value;
    barrier();
    if (me < SCAN_ROWS) {
        uint sum = 0u;
        [[unroll]] for (uint i = 0u; i < SCAN_ROW; i++) {
            uint at = me * (SCAN_ROW + 1u) + i;
            uint next = me * SCAN_ROW + i < WORKGROUP ? scan_values[at] : 0u;
            scan_values[at] = sum;
            sum += next;
        }
        scan_sums[me] = sum;
    }
    barrier();
    uint before = scan_values[me + my_row];
    total = 0u;
    [[unroll]] for (uint row = 0u; row < SCAN_ROWS; row++) {
        before += row < my_row ? scan_sums[row] : 0u;
        total += scan_sums[row];
    }
    return before;
}

#endif
#endif
