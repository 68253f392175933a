// Finds `starts` and `counts` by searching the sorted keys.
//
// A search is a chain of dependent loads, so its time is its number of steps. Several lanes share
// one search and probe at once: one lane is a binary search, and 32 need a fifth of its steps.
#pragma once

#include "job.cuh"
#include "streaming.cuh"

struct Table {
    uint32_t *counts;
    uint32_t tiles;
    uint32_t lanes; // Per search: a power of two, up to a warp
    bool nested;
    uint32_t *starts = nullptr;
    const uint32_t *used = nullptr; // How many of the keys count, if only the device knows
    const uint32_t *sums = nullptr; // Running sums of the keys' weights, if they have any

    __device__ uint32_t used_of(uint32_t n) const {
        return used != nullptr ? min(*used, n) : n;
    }

    __device__ uint32_t sum_before(uint32_t slot) const {
        return sums != nullptr && slot > 0 ? sums[slot - 1] : slot;
    }

    __device__ void write(uint32_t tile, uint32_t start, uint32_t end) const {
        if (starts != nullptr) {
            starts[tile] = start;
        }
        counts[tile] = sum_before(end) - sum_before(start);
    }
};

// As many lanes as the device can keep in flight. More would cost in loads what they save in steps.
inline uint32_t widest_search(uint32_t tiles) {
    constexpr uint64_t MAX_THREADS = 1 << 17;
    uint32_t lanes = WARP_THREADS;
    while (lanes > 1 && uint64_t{tiles} * lanes > MAX_THREADS) {
        lanes /= 2;
    }
    return lanes;
}

// Makes `counts`, from the options `tiles` and `search`.
inline Table make_table(Device &device, const Options &options) {
    const std::string search = options.choice("search", {"wide", "binary", "nested"});
    const uint32_t tiles = options.count("tiles");
    if (tiles == 0) {
        throw std::runtime_error("tiles must be at least 1");
    }
    const uint32_t lanes = search == "wide" ? widest_search(tiles) : 1;
    return {device.array<uint32_t>("counts", Role::output, tiles), tiles, lanes,
            lanes == 1 && search != "binary"};
}

template <typename Key> __device__ uint32_t tile_in(Key key, int shift) {
    return static_cast<uint32_t>(key >> shift);
}

// Counts the keys whose tile is below `tile`. Whole warps call it together.
template <typename Key>
__device__ uint32_t count_below(const Key *keys, uint32_t n, int shift, uint32_t tile,
                                uint32_t lanes) {
    const uint32_t lane = threadIdx.x % lanes;
    const uint32_t team = (WHOLE_WARP >> (WARP_THREADS - lanes))
                          << (threadIdx.x % WARP_THREADS - lane);
    uint32_t low = 0;
    uint32_t span = n + 1; // The answer is in [low, low + span)
    while (span > 1) {
        span = divide_up(span, lanes + 1);
        const uint32_t probe = low + (lane + 1) * span - 1;
        const bool below = probe < n && tile_in(keys[probe], shift) < tile;
        low += __popc(__ballot_sync(WHOLE_WARP, below) & team) * span;
    }
    return low;
}

// A block makes one search more than it has tiles, to find where its last tile ends.
inline __host__ __device__ uint32_t tiles_per_block(const Table &table) {
    return BLOCK_THREADS / table.lanes - 1;
}

template <typename Key>
__global__ void search_table(const Key *keys, uint32_t n, int shift, Table table) {
    __shared__ uint32_t starts[BLOCK_THREADS];
    const uint32_t first_tile = blockIdx.x * tiles_per_block(table);
    const uint32_t search = threadIdx.x / table.lanes;
    const uint32_t start =
        count_below(keys, table.used_of(n), shift, first_tile + search, table.lanes);
    if (threadIdx.x % table.lanes == 0) {
        starts[search] = start;
    }
    __syncthreads();

    const uint32_t tile = first_tile + threadIdx.x;
    if (threadIdx.x < tiles_per_block(table) && tile < table.tiles) {
        table.write(tile, starts[threadIdx.x], starts[threadIdx.x + 1]);
    }
}

constexpr uint32_t NESTED_TILES = BLOCK_ITEMS - 1;

// For many tiles. Two warps find the keys of the block's tiles, and then each tile's binary search
// takes only the few steps that are left.
template <typename Key>
__global__ void search_nested(const Key *keys, uint32_t n, int shift, Table table) {
    __shared__ uint32_t ends[2];
    __shared__ uint32_t starts[BLOCK_ITEMS];
    const uint32_t first_tile = blockIdx.x * NESTED_TILES;
    const uint32_t warp = threadIdx.x / WARP_THREADS;
    if (warp < 2) {
        const uint32_t found = count_below(keys, table.used_of(n), shift,
                                           first_tile + warp * NESTED_TILES, WARP_THREADS);
        if (threadIdx.x % WARP_THREADS == 0) {
            ends[warp] = found;
        }
    }
    __syncthreads();

    const Key *own_keys = keys + ends[0];
    uint32_t low[ITEMS_PER_THREAD] = {};
    for (uint32_t span = ends[1] - ends[0] + 1; span > 1; span -= span / 2) {
#pragma unroll
        for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
            const uint32_t tile = first_tile + item * BLOCK_THREADS + threadIdx.x;
            low[item] += tile_in(own_keys[low[item] + span / 2 - 1], shift) < tile ? span / 2 : 0;
        }
    }
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        starts[item * BLOCK_THREADS + threadIdx.x] = ends[0] + low[item];
    }
    __syncthreads();

    const uint32_t own_tiles = min(table.tiles - first_tile, NESTED_TILES);
    for (uint32_t place = threadIdx.x; place < own_tiles; place += BLOCK_THREADS) {
        table.write(first_tile + place, starts[place], starts[place + 1]);
    }
}

template <typename Key>
void write_table(const Table &table, const Key *keys, uint32_t n, int shift, cudaStream_t stream) {
    const auto search = table.nested ? search_nested<Key> : search_table<Key>;
    const uint32_t blocks =
        divide_up(table.tiles, table.nested ? NESTED_TILES : tiles_per_block(table));
    search<<<blocks, BLOCK_THREADS, 0, stream>>>(keys, n, shift, table);
    CHECK(cudaGetLastError());
}
