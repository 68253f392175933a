#version 450
// Lists a chunk's boxes in their tiles. They share an anchor, so all invocations step through the
// same few tiles together, and neighbours write neighbouring entries.
#include "dispatch.glsl"
layout(push_constant) uniform Push { uint max_n, max_tiles, max_chunks, capacity; };
#include "bounded_grid.glsl"
#include "boxes/rectangle.glsl"
#include "record.glsl"
layout(local_size_x = WORKGROUP) in;
layout(binding = 1) readonly buffer Boxes { vec4 boxes[]; };
layout(binding = 2) readonly buffer Work { Chunk work[]; };
layout(binding = 3) readonly buffer Records { uint records[]; };
layout(binding = 4) buffer Cursor { uint cursor[]; };
layout(binding = 5) writeonly buffer Binned { uint binned[]; };

// A small box's cover has a bit for each of its columns, and above those one for each of its rows.
const uint SIDE = 8u, LARGE = 1u << 2u * SIDE;

// For each tile near the anchor, a count and then a cursor.
shared uint nearby[SIDE * SIDE];
shared uint chunk_cover;
// Large boxes: the index, and the further columns and rows in half a word each.
shared uvec2 queue[WORKGROUP];
shared uint queued, most_columns, most_rows;

Chunk chunk;
uint indices[ITEMS], covers[ITEMS];

uint cover_of(uint record) {
    uvec2 reach = reach_of(record), bits = (uvec2(2u) << reach) - 1u;
    return max(reach.x, reach.y) < FAR ? bits.y << SIDE | bits.x : LARGE;
}

uvec2 sides_of(uint cover) {
    return uvec2(bitCount(uvec2(cover, cover >> SIDE) & ((1u << SIDE) - 1u)));
}

bool reaches(uint cover, uint column, uint row) {
    return ((1u << column | 1u << SIDE << row) & ~cover) == 0u;
}

uint reserve(uint column, uint row, uint count) {
    return atomicAdd(cursor[chunk.anchor + row * grid_dims().x + column], count);
}

void write_entry(uint position, uint index) {
    if (position < capacity)
        binned[position] = index;
}

uint own_count(uint column, uint row) {
    uint count = 0u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        count += uint(reaches(covers[i], column, row));
    return count;
}

// All add to one counter, which compilers make one atomic for each subgroup.
void write_tile(uint column, uint row) {
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        if (reaches(covers[i], column, row))
            write_entry(atomicAdd(nearby[row * SIDE + column], 1u), indices[i]);
}

bool queued_reaches(uint i, uint column, uint row) {
    return column <= (queue[i].y & 0xffffu) && row <= queue[i].y >> 16u;
}

// Here each invocation takes tiles, so that one box is shared among all.
void write_queued() {
    uint columns = most_columns, tiles = columns * most_rows, length = queued;
    for (uint tile = gl_LocalInvocationIndex; tile < tiles; tile += WORKGROUP) {
        uint column = tile % columns, row = tile / columns, missed = 0u;
        for (uint i = 0u; i < length; i++)
            missed += uint(!queued_reaches(i, column, row));
        // A difference, because naga cannot hand a loop's own sum to an atomic.
        uint position = reserve(column, row, length - missed);
        for (uint i = 0u; i < length; i++)
            if (queued_reaches(i, column, row))
                write_entry(position++, queue[i].x);
    }
}

void enqueue(uint index) {
    uvec4 rectangle = rectangle_of(boxes[index]);
    uvec2 reach = rectangle.zw - rectangle.xy;
    queue[atomicAdd(queued, 1u)] = uvec2(index, reach.y << 16u | reach.x);
    atomicMax(most_columns, reach.x + 1u);
    atomicMax(most_rows, reach.y + 1u);
}

void write_large_boxes() {
    for (uint first = 0u; first < chunk.count; first += WORKGROUP) {
        uint place = first + gl_LocalInvocationIndex;
        uint record = records[chunk.first + min(place, chunk.count - 1u)];
        if (gl_LocalInvocationIndex == 0u)
            queued = most_columns = most_rows = 0u;
        barrier();
        if (place < chunk.count && cover_of(record) == LARGE)
            enqueue(record >> SIZE_BITS);
        barrier();
        write_queued();
        barrier();
    }
}

// Returns what this invocation's boxes cover together.
uint load_boxes() {
    uint me = gl_LocalInvocationIndex, together = 0u;
    [[unroll]] for (uint i = 0u; i < ITEMS; i++)
        indices[i] = records[chunk.first + min(i * WORKGROUP + me, chunk.count - 1u)];
    [[unroll]] for (uint i = 0u; i < ITEMS; i++) {
        covers[i] = i * WORKGROUP + me < chunk.count ? cover_of(indices[i]) : 0u;
        indices[i] >>= SIZE_BITS;
        together |= covers[i];
    }
    return together;
}

void main() {
    chunk = work[min(group_index(), max_chunks - 1u)];
    if (group_index() >= max_chunks || chunk.count == 0u)
        return;
    uint me = gl_LocalInvocationIndex, cover = load_boxes();
    for (uint tile = me; tile < SIDE * SIDE; tile += WORKGROUP)
        nearby[tile] = 0u;
    if (me == 0u)
        chunk_cover = 0u;
    barrier();

    atomicOr(chunk_cover, cover);
    uvec2 sides = sides_of(cover);
    for (uint row = 0u; row < sides.y; row++)
        for (uint column = 0u; column < sides.x; column++)
            atomicAdd(nearby[row * SIDE + column], own_count(column, row));
    barrier();
    for (uint tile = me; tile < SIDE * SIDE; tile += WORKGROUP)
        if (nearby[tile] != 0u)
            nearby[tile] = reserve(tile % SIDE, tile / SIDE, nearby[tile]);
    barrier();

    cover = chunk_cover;
    sides = sides_of(cover);
    for (uint row = 0u; row < sides.y; row++)
        for (uint column = 0u; column < sides.x; column++)
            write_tile(column, row);
    if (cover >= LARGE)
        write_large_boxes();
}
