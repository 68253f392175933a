// Flags the keys whose current bit is 0.

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<uniform> bit: u32;
@group(0) @binding(2) var<storage> keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let feature = id.x;
    let n = min(count, arrayLength(&keys));
    if feature >= n {
        return;
    }
    flags[feature] = (~keys[feature] >> bit) & 1u;
}
