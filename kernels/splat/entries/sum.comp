#version 450
// Running sums along one AXIS of the grid: 0 for the rows, 1 for the columns. A workgroup takes a
// line at a time.
#include "kept.glsl"
#include "workgroup_scan.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Counts { uint counts[]; };

uint tile_at(uint line, uint place) {
    return AXIS == 0 ? line * grid_dims().x + place : place * grid_dims().x + line;
}

void main() {
    uint places = grid_dims()[AXIS], share = DIVIDE_UP(places, WORKGROUP);
    uint first = local_index() * share, end = min(first + share, places);
    for (uint line = gl_WorkGroupID.x; line < grid_dims()[1 - AXIS]; line += gl_NumWorkGroups.x) {
        uint own = 0u, unused;
        for (uint place = first; place < end; place++)
            own += counts[tile_at(line, place)];
        uint sum = workgroup_scan(own, unused);
        for (uint place = first; place < end; place++) {
            sum += counts[tile_at(line, place)];
            counts[tile_at(line, place)] = sum;
        }
        barrier();
    }
}
