// An exclusive prefix sum of all of `values`, in blocks of four words an invocation.
#include "dispatch.wgsl"
#include "workgroup_scan.wgsl"

override WORKGROUP: u32;

@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<storage> block_offsets: array<u32>; // read from the second block on
@group(0) @binding(3) var<storage, read_write> copy: array<u32>;

fn has_work(block: u32) -> bool {
    return 4u * block * WORKGROUP < arrayLength(&values);
}

fn load_quad(first: u32) -> vec4u {
    let count = arrayLength(&values);
    let places = first + vec4u(0, 1, 2, 3);
    let at = min(places, vec4u(count - 1u));
    let quad = vec4u(values[at.x], values[at.y], values[at.z], values[at.w]);
    return select(vec4u(), quad, places < vec4u(count));
}

fn scan_quad(block: u32, first: u32, me: u32) -> vec4u {
    let quad = load_quad(first);
    let offset = select(0u, block_offsets[block], block > 0u);
    return offset + workgroup_scan(sum_of(quad), me).before + sums_before(quad);
}

@compute @workgroup_size(WORKGROUP)
fn sum_blocks(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let block = group_index(dispatch);
    if !has_work(block) {
        return;
    }
    let total = workgroup_scan(sum_of(load_quad(4u * (block * WORKGROUP + me))), me).total;
    if me == 0u {
        sums[block] = total;
    }
}

@compute @workgroup_size(WORKGROUP)
fn scan(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let block = group_index(dispatch);
    if !has_work(block) {
        return;
    }
    let first = 4u * (block * WORKGROUP + me);
    let scanned = scan_quad(block, first, me);
    for (var i = 0u; i < 4u && first + i < arrayLength(&values); i++) {
        sums[first + i] = scanned[i];
    }
}

// Its own entry point, because WebGPU lets no spare binding repeat a writable buffer.
@compute @workgroup_size(WORKGROUP)
fn scan_and_copy(dispatch: Dispatch, @builtin(local_invocation_index) me: u32) {
    let block = group_index(dispatch);
    if !has_work(block) {
        return;
    }
    let first = 4u * (block * WORKGROUP + me);
    let scanned = scan_quad(block, first, me);
    for (var i = 0u; i < 4u && first + i < arrayLength(&values); i++) {
        sums[first + i] = scanned[i];
        copy[first + i] = scanned[i];
    }
}
