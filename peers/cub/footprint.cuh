// The tiles that boxes touch.
#pragma once

#include "grid.cuh"
#include "streaming.cuh"

// The first column and row, and then the last. Along an axis with a NaN, or that is inside out, a
// box takes one cell.
inline __device__ uint4 footprint_of(const Grid &grid, float4 box) {
    const uint32_t left = cell_of(box.x, grid.origin.x, grid.inv_size.x, grid.dims.x);
    const uint32_t top = cell_of(box.y, grid.origin.y, grid.inv_size.y, grid.dims.y);
    const uint32_t right = cell_of(box.z, grid.origin.x, grid.inv_size.x, grid.dims.x);
    const uint32_t bottom = cell_of(box.w, grid.origin.y, grid.inv_size.y, grid.dims.y);
    return {left, top, box.x <= box.z ? right : left, box.y <= box.w ? bottom : top};
}

struct Boxes {
    const Grid *grid;
    const float4 *boxes;
    uint32_t n;
    const uint32_t *order = nullptr; // In which to take them, if not as they come
    const uchar4 *narrow = nullptr;  // Their footprints, if these have been saved

    // This thread's boxes, as load_items takes them.
    __device__ void load(uint32_t (&indices)[ITEMS_PER_THREAD],
                         uint4 (&footprints)[ITEMS_PER_THREAD]) const {
#pragma unroll
        for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
            indices[item] = min(item_index(item), n - 1);
        }
        if (order != nullptr) {
            load_items(order, n, indices);
        }
        if (narrow != nullptr) {
#pragma unroll
            for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
                const uchar4 saved = narrow[indices[item]];
                footprints[item] = {saved.x, saved.y, saved.z, saved.w};
            }
            return;
        }
        const Grid own_grid = *grid;
#pragma unroll
        for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
            footprints[item] = footprint_of(own_grid, boxes[indices[item]]);
        }
    }
};
