// Flags the keys whose current bit is 0.
#include "wgsl/dispatch.wgsl" // Dispatch and group_index()

override WORKGROUP: u32; // from the plan's defines

struct Params {
    n: u32,
    bit: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let feature = group_index(dispatch) * WORKGROUP + me;
    if feature >= params.n {
        return;
    }
    flags[feature] = (~keys[feature] >> params.bit) & 1u;
}
