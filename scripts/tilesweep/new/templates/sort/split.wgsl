// Moves the flagged pairs to the front and the others behind them, both in their old order.

override WORKGROUP: u32; // from the plan's defines

@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<storage> keys: array<u32>;
@group(0) @binding(2) var<storage> values: array<u32>;
@group(0) @binding(3) var<storage> flags: array<u32>;
@group(0) @binding(4) var<storage> ranks: array<u32>;
@group(0) @binding(5) var<storage, read_write> next_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> next_values: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let feature = id.x;
    let n = min(count, arrayLength(&keys));
    if feature >= n {
        return;
    }
    let flagged = ranks[n - 1u] + flags[n - 1u];
    let place = select(flagged + feature - ranks[feature], ranks[feature], flags[feature] != 0u);
    next_keys[place] = keys[feature];
    next_values[place] = values[feature];
}
