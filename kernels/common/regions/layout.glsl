// How the grid is cut into regions, and each region's list into chunks.
#ifndef REGIONS_LAYOUT_GLSL
#define REGIONS_LAYOUT_GLSL
#include "dispatch.glsl"
layout(push_constant) uniform Push {
    uint max_n, max_tiles, capacity;
    uint spans;         // the workgroups of the first level
    uint max_records;
    uint max_chunks;
    uint longest_chunk; // of a region that has no list
    uint chunk_groups;  // the workgroups of the second level
};
#include "bounded_grid.glsl"
#include "boxes/rectangle.glsl"

const uvec2 REGION = uvec2(8u, 8u);
const uint REGION_TILES = REGION.x * REGION.y;

uvec2 region_dims() {
    return DIVIDE_UP(grid_dims(), REGION);
}

uint region_count() {
    return region_dims().x * region_dims().y;
}

// The boxes or records of one workgroup: whole blocks, and fewer of them in a smaller frame.
uint span_length() {
    return max(DIVIDE_UP(feature_count(), spans * BLOCK), 1u) * BLOCK;
}

uint span_count() {
    return DIVIDE_UP(feature_count(), span_length());
}

uvec2 corner_of(uint region) {
    return uvec2(region % region_dims().x, region / region_dims().x) * REGION;
}

// False for a cell of a region that lies past the edge of the grid.
bool find_tile(uvec2 corner, uint cell, out uint tile) {
    uvec2 place = corner + uvec2(cell % REGION.x, cell / REGION.x);
    tile = place.y * grid_dims().x + place.x;
    return all(lessThan(place, grid_dims()));
}

// One box in one region's list: its rectangle and its index. Together they make a run twice as many
// bytes, so half as many writes cover only part of a memory sector.
#define Record uvec2

// A stretch of rectangles, which one workgroup bins into the tiles of a region. They are numbered
// as if the records followed `max_n` boxes.
struct Chunk {
    uint region, first, count;
};

// A region's chunks. The first has the region's number, and the others follow from `second`. So all
// first chunks start early, and in depth order those have the largest boxes.
struct Chunks {
    uint second, count;
};

uint chunk_at(uint region, Chunks chunks, uint i) {
    return min(i == 0u ? region : chunks.second + i - 1u, max_chunks - 1u);
}

// What has been handed out in this frame.
struct Taken {
    uint records, chunks;
};

#endif
