#version 450
// Finds where each tile starts in sorted indices, by a search that probes WAYS - 1 places at a
// time: with few tiles the wait for memory is the whole cost, and wider steps mean fewer waits.
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles; };
#include "bounded_grid.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) readonly buffer Binned { uint binned[]; };
layout(binding = 3) writeonly buffer Starts { uint starts[]; };
layout(binding = 4) writeonly buffer Counts { uint counts[]; };

// The last invocation only finds the end of its neighbour's tile.
const uint TILES_EACH = WORKGROUP - 1u;

shared uint found[WORKGROUP];

uint features_before(uint tile) {
    uint low = 0u, high = feature_count();
    while (low < high) {
        uint step = (high - low) / WAYS + 1u, passed = 0u;
        [[unroll]] for (uint i = 1u; i < WAYS; i++) {
            uint probe = low + i * step - 1u;
            uint there = tile_of(points[binned[min(probe, high - 1u)]]);
            passed += uint(probe < high) & uint(there < tile);
        }
        low += passed * step;
        high = min(high, low + step - 1u);
    }
    return low;
}

void main() {
    uint me = gl_LocalInvocationIndex, tile = group_index() * TILES_EACH + me;
    found[me] = tile < tile_count() ? features_before(tile) : feature_count();
    barrier();
    if (me < TILES_EACH && tile < tile_count()) {
        starts[tile] = found[me];
        counts[tile] = found[me + 1u] - found[me];
    }
}
