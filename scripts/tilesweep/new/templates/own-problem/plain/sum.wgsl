// Sums one row.
override WORKGROUP: u32; // from the plan's defines
override WIDTH: u32;

@group(0) @binding(0) var<storage> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    if row >= arrayLength(&sums) {
        return;
    }
    var sum = 0u;
    for (var column = 0u; column < WIDTH; column++) {
        sum += cells[row * WIDTH + column];
    }
    sums[row] = sum;
}
