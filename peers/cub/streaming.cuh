// The shape of every streaming helper kernel: a block takes a contiguous run of elements, and
// each thread takes several of them a block's width apart, so that every access is coalesced.
// Kernels issue all of their loads before they use one, which keeps the memory system full.
#pragma once

#include "error.cuh"

#include <cstdint>

constexpr int WARP_THREADS = 32;
constexpr uint32_t WHOLE_WARP = 0xffffffff;
constexpr int BLOCK_THREADS = 256;
constexpr int ITEMS_PER_THREAD = 4;
constexpr int BLOCK_ITEMS = BLOCK_THREADS * ITEMS_PER_THREAD;

template <typename T> __host__ __device__ T divide_up(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

template <typename Index = uint32_t> __device__ Index item_index(int item) {
    return Index{blockIdx.x} * BLOCK_ITEMS + item * BLOCK_THREADS + threadIdx.x;
}

// Loads this thread's elements. Past the end it repeats the last one, to stay free of branches.
template <typename T, typename Index>
__device__ void load_items(const T *source, Index count, T (&items)[ITEMS_PER_THREAD]) {
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        items[item] = source[min(item_index<Index>(item), count - 1)];
    }
}

// Launches kernel(count, arguments...) over `count` elements, unless there are none.
template <typename Index, typename... Parameters, typename... Arguments>
void launch_over(Index count, cudaStream_t stream, void (*kernel)(Index, Parameters...),
                 Arguments... arguments) {
    if (count > 0) {
        const auto blocks = static_cast<uint32_t>(divide_up<Index>(count, BLOCK_ITEMS));
        kernel<<<blocks, BLOCK_THREADS, 0, stream>>>(count, arguments...);
        CHECK(cudaGetLastError());
    }
}
