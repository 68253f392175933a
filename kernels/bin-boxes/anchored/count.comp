#version 450
// Saves each box's anchor and size, and tallies one block by anchor.
//
// It also marks each box's other three corners, from which table.comp counts the boxes in every
// tile. So a box costs the same whatever its size.
#include "bin/blocks.glsl"
#include "bin/tally.glsl"
#include "boxes/rectangle.glsl"
#include "record.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) writeonly buffer Saved { Ids saved[]; };
layout(binding = 3) writeonly buffer Sizes { uvec2 sizes[]; }; // a byte for each box of a bundle
layout(binding = 4) buffer Anchored { uint anchored[]; };
layout(binding = 5) buffer Corners { uint corners[]; };
layout(binding = 6) writeonly buffer Runs { uint runs[]; };

shared uint own_corners[KEYS];

void add_to_total(uint anchor, uint count) {
    atomicAdd(anchored[anchor], count);
}

void write_run(uint anchor, uint run) {
    runs[run_at(anchor)] = run;
}

void add_corner(uint tile, int weight) {
    if (tile < KEYS)
        atomicAdd(own_corners[tile], uint(weight));
}

void count_bundle(uint bundle) {
    vec4 loaded[BUNDLE];
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++)
        loaded[i] = boxes[block_start + min(feature_in(bundle, i), block_count - 1u)];
    uint anchors[BUNDLE], keys[BUNDLE];
    uvec2 bytes = uvec2(0u);
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        uvec4 rectangle = rectangle_of(loaded[i]);
        uvec2 reach = rectangle.zw - rectangle.xy;
        // Not a constant, for the reason that bin/any_order.glsl gives.
        int one = int(feature_in(bundle, i) < block_count);
        anchors[i] = rectangle.y * grid_dims().x + rectangle.x;
        keys[i] = one != 0 ? anchors[i] : NO_KEY;
        bytes[i / 4u] |= pack_size(reach) << i % 4u * 8u;
        uint below = anchors[i] + (reach.y + 1u) * grid_dims().x;
        add_corner(anchors[i] + reach.x + 1u, -one);
        add_corner(below, -one);
        add_corner(below + reach.x + 1u, one);
    }
    saved[block_start / BUNDLE + bundle] = pack_ids(anchors);
    sizes[block_start / BUNDLE + bundle] = bytes;
    tally_bundle(keys);
}

void main() {
    if (!begin_block(BLOCK))
        return;
    uint me = gl_LocalInvocationIndex;
    [[unroll]] for (uint first = 0u; first < KEYS; first += WORKGROUP)
        own_corners[first + me] = 0u;
    clear_tally();
    for (uint bundle = me; bundle < bundle_count(); bundle += WORKGROUP)
        count_bundle(bundle);
    write_runs(key_count());
    [[unroll]] for (uint first = 0u; first < KEYS; first += WORKGROUP)
        if (first + me < tile_count() && own_corners[first + me] != 0u)
            atomicAdd(corners[first + me], own_corners[first + me]);
}
