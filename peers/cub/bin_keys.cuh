// The passes that turn points into sort keys, and packed keys back into indices.
#pragma once

#include "streaming.cuh"

struct alignas(16) Grid {
    float2 origin;
    float2 inv_size;
    uint2 dims;
    uint32_t n;
};
static_assert(sizeof(Grid) == 32, "the size of the grid buffer");

// The intrinsics are never fused, and fmaxf turns a NaN into 0.
inline __device__ uint32_t cell_of(float position, float origin, float inv_size, uint32_t cells) {
    const float cell = floorf(__fmul_rn(__fsub_rn(position, origin), inv_size));
    // The second clamp matters past 2^24 cells, where the last one may round up as a float.
    return min(static_cast<uint32_t>(fminf(fmaxf(cell, 0.0F), static_cast<float>(cells - 1))),
               cells - 1);
}

inline __device__ uint32_t tile_of(const Grid &grid, float x, float y) {
    return cell_of(y, grid.origin.y, grid.inv_size.y, grid.dims.y) * grid.dims.x +
           cell_of(x, grid.origin.x, grid.inv_size.x, grid.dims.x);
}

template <typename T> struct alignas(2 * sizeof(T)) Two {
    T first;
    T second;
};

template <typename T>
__device__ void store_two(T *array, uint32_t pair, uint32_t first, uint32_t second) {
    reinterpret_cast<Two<T> *>(array)[pair] = {static_cast<T>(first), static_cast<T>(second)};
}

// The three things that write_keys can store for features 2 * pair and 2 * pair + 1.
template <typename Key> struct StoreKeys {
    Key *keys;
    __device__ void operator()(uint32_t pair, uint2 tiles) const {
        store_two(keys, pair, tiles.x, tiles.y);
    }
};

template <typename Key> struct StoreKeysAndIndices {
    Key *keys;
    uint32_t *indices;
    __device__ void operator()(uint32_t pair, uint2 tiles) const {
        store_two(keys, pair, tiles.x, tiles.y);
        store_two(indices, pair, 2 * pair, 2 * pair + 1);
    }
};

struct StorePacked {
    uint32_t *keys;
    int index_bits;
    __device__ void operator()(uint32_t pair, uint2 tiles) const {
        store_two(keys, pair, (tiles.x << index_bits) | (2 * pair),
                  (tiles.y << index_bits) | (2 * pair + 1));
    }
};

// Two points to a 16-byte load. After an odd number of them, the extra one lies in padding.
template <typename Store>
__global__ void write_keys(uint32_t pairs, const Grid *grid_buffer, const float2 *points,
                           Store store) {
    float4 loaded[ITEMS_PER_THREAD];
    load_items(reinterpret_cast<const float4 *>(points), pairs, loaded);
    const Grid grid = *grid_buffer;
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        const float4 two = loaded[item];
        const uint2 tiles{tile_of(grid, two.x, two.y), tile_of(grid, two.z, two.w)};
        // Past the end, the last pair is stored again. A branch here would delay the loads.
        store(min(item_index(item), pairs - 1), tiles);
    }
}

// Four keys to an element. `keys` may be `indices`.
static __global__ void unpack_indices(uint32_t quads, const uint32_t *keys, uint32_t mask,
                                      uint32_t *indices) {
    uint4 loaded[ITEMS_PER_THREAD];
    load_items(reinterpret_cast<const uint4 *>(keys), quads, loaded);
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        const uint4 four = loaded[item];
        if (item_index(item) < quads) {
            reinterpret_cast<uint4 *>(indices)[item_index(item)] = {four.x & mask, four.y & mask,
                                                                    four.z & mask, four.w & mask};
        }
    }
}
