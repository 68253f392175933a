// The pass that turns points into sort keys.
#pragma once

#include "device.cuh"
#include "grid.cuh"
#include "streaming.cuh"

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

struct Points {
    Points(Device &device, uint32_t n)
        : grid(device.array<Grid>("grid", Role::input, 1)),
          points(device.array<float2>("points", Role::input, n)), n(n), stream(device.stream) {
    }

    template <typename Store> void make_keys(Store store) const {
        launch_over(divide_up(n, 2U), stream, write_keys<Store>, grid, points, store);
    }

    const Grid *grid;
    const float2 *points;
    uint32_t n;
    cudaStream_t stream;
};
