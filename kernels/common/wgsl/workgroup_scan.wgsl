// A prefix sum over a workgroup of WORKGROUP invocations, without subgroup operations. A few
// invocations each sum one row serially, which takes far fewer barriers than a tree.
override SCAN_ROW = select(16u, 32u, WORKGROUP > 256u);
override SCAN_ROWS = (WORKGROUP + SCAN_ROW - 1u) / SCAN_ROW;

// Padded, so that rows start in different banks.
var<workgroup> scan_values: array<u32, SCAN_ROWS * (SCAN_ROW + 1u)>;
var<workgroup> scan_sums: array<u32, SCAN_ROWS>;

struct Scanned {
    before: u32, // the sum over the invocations before this one
    total: u32,
}

// `me` is the local invocation index. All must call it together. It holds barriers; put another
// between two calls.
fn workgroup_scan(value: u32, me: u32) -> Scanned {
    let my_row = me / SCAN_ROW;
    scan_values[me + my_row] = value;
    workgroupBarrier();
    if me < SCAN_ROWS {
        var sum = 0u;
        for (var i = 0u; i < SCAN_ROW; i++) {
            let at = me * (SCAN_ROW + 1u) + i;
            let next = select(0u, scan_values[at], me * SCAN_ROW + i < WORKGROUP);
            scan_values[at] = sum;
            sum += next;
        }
        scan_sums[me] = sum;
    }
    workgroupBarrier();
    var scanned = Scanned(scan_values[me + my_row], 0u);
    for (var row = 0u; row < SCAN_ROWS; row++) {
        scanned.before += select(0u, scan_sums[row], row < my_row);
        scanned.total += scan_sums[row];
    }
    return scanned;
}

fn sum_of(quad: vec4u) -> u32 {
    return quad.x + quad.y + quad.z + quad.w;
}

fn sums_before(quad: vec4u) -> vec4u {
    return vec4u(0u, quad.x, quad.x + quad.y, quad.x + quad.y + quad.z);
}
