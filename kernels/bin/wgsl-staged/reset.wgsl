// Between compute passes, some drivers take longer to switch to clearBuffer and back than to run
// this.
override WORKGROUP: u32;

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(local_invocation_index) me: u32) {
    for (var tile = me; tile < arrayLength(&counts); tile += WORKGROUP) {
        counts[tile] = 0u;
    }
}
