// Finds `starts` and `counts` by searching the sorted keys.
//
// A search is a chain of dependent loads, so its time is its number of steps. Several lanes share
// one search and probe at once: one lane is a binary search, and 32 need a fifth of its steps.
#pragma once

#include "streaming.cuh"

struct Table {
    uint32_t *starts;
    uint32_t *counts;
    uint32_t tiles;
    uint32_t lanes; // Per search: a power of two, up to a warp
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

// Counts the keys whose tile, `key >> shift`, is below `tile`. Whole warps call it together.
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
        const bool below = probe < n && (uint32_t{keys[probe]} >> shift) < tile;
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
    const uint32_t start = count_below(keys, n, shift, first_tile + search, table.lanes);
    if (threadIdx.x % table.lanes == 0) {
        starts[search] = start;
    }
    __syncthreads();

    const uint32_t tile = first_tile + threadIdx.x;
    if (threadIdx.x < tiles_per_block(table) && tile < table.tiles) {
        table.starts[tile] = starts[threadIdx.x];
        table.counts[tile] = starts[threadIdx.x + 1] - starts[threadIdx.x];
    }
}

template <typename Key>
void write_table(const Table &table, const Key *keys, uint32_t n, int shift, cudaStream_t stream) {
    const uint32_t blocks = divide_up(table.tiles, tiles_per_block(table));
    search_table<<<blocks, BLOCK_THREADS, 0, stream>>>(keys, n, shift, table);
    CHECK(cudaGetLastError());
}
