#version 450
// Filters one block, lists its survivors with their tiles, and counts and sums them by tile.
#include "bin/blocks.glsl"
#include "bin/tally.glsl"
#include "layout.glsl"
#include "viewport.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 2) uniform Query { vec4 viewport; uint class_mask; };
layout(binding = 3) readonly buffer Points { vec2 points[]; };
layout(binding = 4) readonly buffer Attrs { uint attrs[]; };
layout(binding = 5) writeonly buffer Kept { uint kept[]; };
layout(binding = 6) writeonly buffer Runs { uint runs[]; };
layout(binding = 7) buffer Counts { uint counts[]; };
layout(binding = 8) buffer Total { uint total; };

shared uint kept_count;
#if SHARES_SUMS
shared uint sums_x[KEYS], sums_y[KEYS];
#endif

// Real data comes in streaks of one tile. Adding one up in registers keeps it from queueing on one
// counter.
uint streak_tile = 0u;
uvec3 streak = uvec3(0u); // its two sums of offsets, and its length

void end_streak() {
    if (streak.z != 0u) {
        atomicAdd(tally[streak_tile], streak.z);
#if SHARES_SUMS
        atomicAdd(sums_x[streak_tile], streak.x);
        atomicAdd(sums_y[streak_tile], streak.y);
#else
        add_offsets(streak_tile, streak.xy);
#endif
    }
    streak = uvec3(0u);
}

void keep(uint slot, uint place, vec2 point) {
    uint tile = tile_of(point);
    kept[block_start + slot] = place << SLOT_SHIFT | tile;
    if (tile != streak_tile)
        end_streak();
    streak_tile = tile;
    streak += uvec3(offset_of(point), 1u);
}

// Places past the end repeat the last feature, so that no load needs a branch.
void filter_bundle(uint bundle) {
    vec2 loaded[BUNDLE];
    uint classes[BUNDLE], survivors = 0u;
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        uint feature = block_start + min(feature_in(bundle, i), block_count - 1u);
        loaded[i] = points[feature];
        classes[i] = attrs[feature];
    }
    [[unroll]] for (uint i = 0u; i < BUNDLE; i++) {
        bool passes = both(box_meets(loaded[i].xyxy, viewport), (classes[i] & class_mask) != 0u);
        survivors |= uint(both(passes, feature_in(bundle, i) < block_count)) << i;
    }
    // Each invocation takes its own survivors in turn, so that lanes with few still work side by side.
    for (; survivors != 0u; survivors &= survivors - 1u) {
        uint member = uint(findLSB(survivors));
        vec2 point = loaded[0];
        [[unroll]] for (uint i = 1u; i < BUNDLE; i++)
            point = mix(point, loaded[i], bvec2(member == i));
        keep(atomicAdd(kept_count, 1u), feature_in(bundle, member), point);
    }
}

void add_to_total(uint tile, uint count) {
    atomicAdd(counts[tile], count);
#if SHARES_SUMS
    add_offsets(tile, uvec2(sums_x[tile], sums_y[tile]));
#endif
}

void write_run(uint tile, uint run) {
    runs[run_at(tile)] = run;
}

void main() {
    if (!begin_block(BLOCK))
        return;
    if (gl_LocalInvocationIndex == 0u)
        kept_count = 0u;
#if SHARES_SUMS
    [[unroll]] for (uint first = 0u; first < KEYS; first += WORKGROUP)
        sums_x[first + gl_LocalInvocationIndex] = sums_y[first + gl_LocalInvocationIndex] = 0u;
#endif
    clear_tally();
    uint end = bundle_count();
    for (uint bundle = gl_LocalInvocationIndex; bundle < end; bundle += WORKGROUP)
        filter_bundle(bundle);
    end_streak();
    write_runs(tile_count());
    if (gl_LocalInvocationIndex == 0u) {
        kept[size_at(group_index())] = kept_count;
        atomicAdd(total, kept_count);
    }
}
