#version 450
// Saves each box's rectangle, and counts a span's boxes in each region.
#include "cargo.glsl"
#include "coarse.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) buffer Rectangles { uint saved[]; }; // with HAS_CARGO, at first the cargo
layout(binding = 2) writeonly buffer Runs { uint runs[]; };
layout(binding = 3) writeonly buffer Totals { Taken taken; };
layout(binding = 4) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 5) readonly buffer Order { uint order[]; };

uint rectangles[ITEMS];

// Each step sends all of its loads together. Where the cargo will do, they are all of one box.
void load_block(uint first) {
    uint indices[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
#if HAS_ORDER
        indices[i] = order[box_of(first, i)];
#else
        indices[i] = box_of(first, i);
#endif
#if HAS_CARGO
        rectangles[i] = first + place_of(i) < span_end ? saved[first + place_of(i)] : 0u;
#else
        rectangles[i] = LARGE;
#endif
    }
    vec4 loaded[ITEMS];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        loaded[i] = boxes[rectangles[i] == LARGE ? indices[i] : 0u];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint whole = pack_rectangle(rectangle_of(loaded[i]));
        rectangles[i] = rectangles[i] == LARGE ? whole : rectangle_in(rectangles[i]);
    }
}

// A rectangle adds 1 at two opposite corners and -1 at the other two, so its cost does not depend on
// its size. Running sums along the rows and the columns then leave 1 in each of its cells.
const uint CORNERS = (LINES + 2u) * (LINES + 2u) / 4u;
shared uint added[CORNERS], removed[CORNERS];

uint corner_at(Window window, uint column, uint row) {
    return row * (window.size.x + 1u) + column;
}

void mark_corners(Window window, uint rectangle) {
    uvec4 edges = edges_in(window, rectangle);
    atomicAdd(added[corner_at(window, edges.x, edges.y)], 1u);
    atomicAdd(removed[corner_at(window, edges.z, edges.y)], 1u);
    atomicAdd(removed[corner_at(window, edges.x, edges.w)], 1u);
    atomicAdd(added[corner_at(window, edges.z, edges.w)], 1u);
}

// After a barrier.
void write_counts(Window window) {
    for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP) {
        uint first = corner_at(window, 0u, cell / window.size.x), sum = 0u;
        for (uint at = first; at <= first + cell % window.size.x; at++)
            sum += added[at] - removed[at];
        cells[cell] = sum;
    }
    barrier();
    for (uint cell = gl_LocalInvocationIndex; cell < window.cells; cell += WORKGROUP) {
        uint sum = 0u;
        for (uint at = cell % window.size.x; at <= cell; at += window.size.x)
            sum += cells[at];
        runs[run_at(window, cell)] = sum;
    }
}

// The first window saves the rectangles, and any others read them back.
void take_block(Window window, uint first) {
    bool is_first = window.corner == uvec2(0u);
    if (is_first)
        load_block(first);
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        uint box = first + place_of(i);
        if (box < span_end && is_first)
            saved[box] = rectangles[i];
        else if (box < span_end)
            rectangles[i] = saved[box];
    }
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (first + place_of(i) < span_end)
            mark_corners(window, rectangles[i]);
}

void main() {
    if (group_index() == 0u && gl_LocalInvocationIndex == 0u)
        taken = Taken(0u, region_count());
    if (!begin_span(group_index()))
        return;
    for (Window window = window_at(uvec2(0u)); window.cells > 0u; window = window_after(window)) {
        for (uint at = gl_LocalInvocationIndex; at < CORNERS; at += WORKGROUP)
            added[at] = removed[at] = 0u;
        barrier();
        for (uint first = span_start; first < span_end; first += BLOCK)
            take_block(window, first);
        barrier();
        write_counts(window);
    }
}
