#include "wgsl/dispatch.wgsl"
#include "wgsl/filter.wgsl"

override WORKGROUP: u32;

@group(0) @binding(4) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(5) var<storage, read_write> survivors: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let at = group_index(dispatch) * WORKGROUP + me;
    if at < chunk_count() && keeps(load(at)) {
        survivors[atomicAdd(&total, 1u)] = chunk.first + at;
    }
}
