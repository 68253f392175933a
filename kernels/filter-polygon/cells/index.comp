#version 450
// Builds one row of the index, from all the edges. The first row also zeroes the total.
#define INDEX_ACCESS writeonly
#include "dispatch.glsl"
#include "cells.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Polygon { vec2 polygon[]; };
layout(binding = 3) writeonly buffer Total { uint total; };
layout(push_constant) uniform Push { uint max_vertices, slab_room; };

// Edges count as this much thicker, in cells. It is far more than in_cells() can be off by, so that
// no rounding puts a point in a cell or a slab that knows nothing of an edge beside it.
const float MARGIN = 1.0 / 256.0;
const uint EDGES_IN_FLIGHT = 4u;
const uint EACH_CELL = 0x55555555u;

shared uint row_cells[ROW_WORDS];
shared uint slab_counts[ROW_SLABS];

// `edges` starts with the whole polygon, and each slab's room follows.
uint room_of(uint slab) {
    return max_vertices + slab * slab_room;
}

// The bits of `word` that belong to the cells left of `column`.
uint left_of(uint column, uint word) {
    uint count = max(column, word * CELLS_IN_WORD) - word * CELLS_IN_WORD;
    return count < CELLS_IN_WORD ? (1u << count * CELL_BITS) - 1u : ~0u;
}

float x_at(float y, vec2 from, vec2 to) {
    return mix(from.x, to.x, clamp((y - from.y) / (to.y - from.y), 0.0, 1.0));
}

// The ends are in cells, with y from the row's lower side. A cell that no edge touches is inside if
// its centre is, so an edge that crosses the line of the centres flips all the cells to its left.
void mark_cells(vec2 from, vec2 to) {
    bool is_level = abs(to.y - from.y) < MARGIN;
    float enters = is_level ? from.x : x_at(-MARGIN, from, to);
    float leaves = is_level ? to.x : x_at(1.0 + MARGIN, from, to);
    uint first = step_holding(min(enters, leaves) - MARGIN, SIDE);
    uint last = step_holding(max(enters, leaves) + MARGIN, SIDE);
    bool flips = (from.y > 0.5) != (to.y > 0.5);
    for (uint word = flips ? 0u : first / CELLS_IN_WORD; word <= last / CELLS_IN_WORD; word++) {
        uint left = left_of(first, word), touched = left_of(last + 1u, word) & ~left;
        atomicOr(row_cells[word], touched & BOUNDARY * EACH_CELL);
        atomicXor(row_cells[word], flips ? left & INSIDE * EACH_CELL : 0u);
    }
}

void list_in_slabs(vec4 edge, float low, float high, uint row) {
    uint last = step_holding(high * ROW_SLABS, ROW_SLABS);
    for (uint slab = step_holding(low * ROW_SLABS, ROW_SLABS); slab <= last; slab++) {
        uint rank = atomicAdd(slab_counts[slab], 1u);
        if (rank < slab_room)
            edges[room_of(row * ROW_SLABS + slab) + rank] = edge;
    }
}

void add_edge(uint number, vec4 edge, uint row) {
    if (row == 0u)
        edges[number] = edge;
    vec2 from = in_cells(edge.xy) - vec2(0.0, row), to = in_cells(edge.zw) - vec2(0.0, row);
    float low = min(from.y, to.y) - MARGIN, high = max(from.y, to.y) + MARGIN;
    if (high >= 0.0 && low <= 1.0) {
        mark_cells(from, to);
        list_in_slabs(edge, low, high, row);
    }
}

void main() {
    uint row = group_index(), me = gl_LocalInvocationIndex;
    uint vertices = clamp(query.vertices, 1u, max_vertices);
    if (row >= SIDE)
        return;
    if (me < ROW_WORDS)
        row_cells[me] = 0u;
    if (me < ROW_SLABS)
        slab_counts[me] = 0u;
    barrier();

    for (uint first = me; first < vertices; first += EDGES_IN_FLIGHT * WORKGROUP) {
        vec4 mine[EDGES_IN_FLIGHT];
        [[unroll]] for (uint i = 0u; i < EDGES_IN_FLIGHT; i++) {
            uint to = min(first + i * WORKGROUP, vertices - 1u);
            mine[i] = vec4(polygon[(to > 0u ? to : vertices) - 1u], polygon[to]);
        }
        [[unroll]] for (uint i = 0u; i < EDGES_IN_FLIGHT; i++)
            if (first + i * WORKGROUP < vertices)
                add_edge(first + i * WORKGROUP, mine[i], row);
    }
    barrier();

    if (me < ROW_WORDS)
        cells[row * ROW_WORDS + me] = row_cells[me];
    if (me < ROW_SLABS) {
        // A slab with more edges than room takes the whole polygon: slower, and as right.
        uint slab = row * ROW_SLABS + me, count = slab_counts[me];
        slabs[slab] = count <= slab_room ? Slab(room_of(slab), count) : Slab(0u, vertices);
    }
    if (row == 0u && me == 0u)
        total = 0u;
}
