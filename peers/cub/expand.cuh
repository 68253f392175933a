// Lists the boxes' entries in order, as sort keys and values. The boxes are read once: a block
// finds where its entries go by CUB's decoupled look-back, and writes them coalesced. A block with
// very many leaves them to a second kernel, in pieces, so that large boxes hold nothing up.
//
// CUB's sort takes its count from the host, and a frame cannot wait for one. So the list is padded
// to its capacity, which is barely above the count, with keys that sort last.
#pragma once

#include "device.cuh"
#include "footprint.cuh"

#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_scan.cuh>

constexpr uint32_t MOST_OWN_ENTRIES = 12 * BLOCK_ITEMS;
constexpr uint32_t PIECE_ENTRIES = 4 * BLOCK_ITEMS;
constexpr uint32_t MOST_PIECE_BLOCKS = 1024;

// One block's boxes.
struct alignas(16) Batch {
    uint32_t starts[BLOCK_ITEMS]; // Of their entries
    uint32_t tiles[BLOCK_ITEMS];  // The first of each
    uint32_t columns[BLOCK_ITEMS];
    uint32_t indices[BLOCK_ITEMS];
};

struct Piece {
    uint32_t batch;
    uint32_t begin;
    uint32_t end;
};

struct Totals {
    uint32_t entries;
    uint32_t pieces;
};

using LookBack = cub::ScanTileState<uint32_t>;

template <typename T> struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Four { T members[4]; };

// A key is a tile above `low_bits`. Those hold a depth in a 64-bit key, or the index if there are
// no values.
template <typename Key> struct Entries {
    Key *keys;
    uint32_t *values;
    int low_bits = 0;
    const uint32_t *depths = nullptr;

    __device__ Key key_of(uint32_t tile, uint32_t index) const {
        if constexpr (sizeof(Key) == sizeof(uint64_t)) {
            return Key{tile} << low_bits | cub::Traits<float>::TwiddleIn(__ldg(&depths[index]));
        } else {
            return static_cast<Key>(values != nullptr ? tile : tile << low_bits | index);
        }
    }
};

// Stores those of the elements `4 * quad` onwards that lie from `begin` to `end`.
template <typename T>
__device__ void store_four(T *array, uint32_t quad, Four<T> four, uint32_t begin, uint32_t end) {
    if (4 * quad >= begin && 4 * quad + 4 <= end) {
        reinterpret_cast<Four<T> *>(array)[quad] = four;
        return;
    }
#pragma unroll
    for (uint32_t member = 0; member < 4; ++member) {
        if (4 * quad + member >= begin && 4 * quad + member < end) {
            array[4 * quad + member] = four.members[member];
        }
    }
}

// A thread takes four entries in a row: it searches for the first one's box, and walks on.
template <typename Key>
__device__ void write_entries(const Batch &batch, uint32_t grid_columns, uint32_t begin,
                              uint32_t end, const Entries<Key> &to) {
    for (uint32_t quad = begin / 4 + threadIdx.x; 4 * quad < end; quad += BLOCK_THREADS) {
        const uint32_t first = max(4 * quad, begin);
        uint32_t box = 0;
#pragma unroll
        for (uint32_t step = BLOCK_ITEMS / 2; step > 0; step /= 2) {
            box += batch.starts[box + step] <= first ? step : 0;
        }
        const uint32_t passed = first - batch.starts[box];
        uint32_t column = passed % batch.columns[box];
        uint32_t row_offset = passed / batch.columns[box] * grid_columns;

        Four<Key> keys;
        Four<uint32_t> indices;
#pragma unroll
        for (uint32_t member = 0; member < 4; ++member) {
            const uint32_t entry = 4 * quad + member;
            if (entry > first) {
                const bool ends_box = box + 1 < BLOCK_ITEMS && entry == batch.starts[box + 1];
                const bool ends_row = column + 1 == batch.columns[box];
                column = ends_row ? 0 : column + 1;
                row_offset = ends_box ? 0 : row_offset + (ends_row ? grid_columns : 0);
                box += ends_box ? 1 : 0;
            }
            indices.members[member] = batch.indices[box];
            keys.members[member] =
                to.key_of(batch.tiles[box] + row_offset + column, batch.indices[box]);
        }
        store_four(to.keys, quad, keys, begin, end);
        if (to.values != nullptr) {
            store_four(to.values, quad, indices, begin, end);
        }
    }
}

inline __device__ void copy_batch(const Batch &from, Batch &to) {
#pragma unroll
    for (uint32_t first = 0; first < sizeof(Batch) / sizeof(uint4); first += BLOCK_THREADS) {
        reinterpret_cast<uint4 *>(&to)[first + threadIdx.x] =
            reinterpret_cast<const uint4 *>(&from)[first + threadIdx.x];
    }
}

struct Expansion {
    Expansion(Device &device, const Boxes &boxes, uint32_t capacity)
        : boxes(boxes), capacity(capacity), blocks(divide_up<uint32_t>(boxes.n, BLOCK_ITEMS)),
          most_pieces(capacity / PIECE_ENTRIES + capacity / MOST_OWN_ENTRIES + 1),
          batches(device.array<Batch>("batches", Role::scratch, blocks)),
          pieces(device.array<Piece>("pieces", Role::scratch, most_pieces)),
          totals(device.array<Totals>("totals", Role::scratch, 1)), stream(device.stream) {
        const int count = static_cast<int>(blocks);
        size_t bytes = 0;
        CHECK(LookBack::AllocationSize(count, bytes));
        CHECK(states.Init(count, device.array<char>("states", Role::scratch, bytes), bytes));
    }

    template <typename Key> void write(const Entries<Key> &to) const;

    Boxes boxes;
    uint32_t capacity;
    uint32_t blocks;
    uint32_t most_pieces;
    Batch *batches;
    Piece *pieces;
    Totals *totals;
    cudaStream_t stream;
    LookBack states;
};

static __global__ void begin_expansion(Expansion expansion) {
    expansion.states.InitializeStatus(static_cast<int>(expansion.blocks));
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        *expansion.totals = {0, 0};
    }
}

// Turns the sizes in `batch.starts` into starts, and returns where the last box ends.
inline __device__ uint32_t scan_batch(Batch &batch, LookBack &states) {
    using Scan = cub::BlockScan<uint32_t, BLOCK_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    using Prefix = cub::TilePrefixCallbackOp<uint32_t, cuda::std::plus<>, LookBack>;
    __shared__ Scan::TempStorage scan_storage;
    __shared__ Prefix::TempStorage prefix_storage;
    __shared__ uint32_t end;
    static_assert(ITEMS_PER_THREAD == 4, "a thread scans one Four");

    Four<uint32_t> &own = reinterpret_cast<Four<uint32_t> *>(batch.starts)[threadIdx.x];
    Four<uint32_t> sizes = own;
    Four<uint32_t> starts;
    if (blockIdx.x == 0) {
        uint32_t total = 0;
        Scan(scan_storage).ExclusiveSum(sizes.members, starts.members, total);
        if (threadIdx.x == 0) {
            states.SetInclusive(0, total);
        }
    } else {
        Prefix prefix(states, prefix_storage, {});
        Scan(scan_storage).ExclusiveSum(sizes.members, starts.members, prefix);
    }
    own = starts;
    if (threadIdx.x == BLOCK_THREADS - 1) {
        end = starts.members[3] + sizes.members[3];
    }
    __syncthreads();
    return end;
}

inline __device__ void leave_pieces(const Expansion &expansion, const Batch &batch, uint32_t begin,
                                    uint32_t end) {
    __shared__ uint32_t first;
    const uint32_t count = divide_up(end - begin, PIECE_ENTRIES);
    if (threadIdx.x == 0) {
        first = atomicAdd(&expansion.totals->pieces, count);
    }
    copy_batch(batch, expansion.batches[blockIdx.x]);
    __syncthreads();
    for (uint32_t piece = threadIdx.x; piece < count; piece += BLOCK_THREADS) {
        const uint32_t from = begin + piece * PIECE_ENTRIES;
        expansion.pieces[first + piece] = {blockIdx.x, from, min(from + PIECE_ENTRIES, end)};
    }
}

template <typename Key>
__global__ void expand_boxes(uint32_t n, Expansion expansion, Entries<Key> to) {
    __shared__ Batch batch;
    uint32_t indices[ITEMS_PER_THREAD];
    uint4 footprints[ITEMS_PER_THREAD];
    expansion.boxes.load(indices, footprints);
    const uint32_t grid_columns = expansion.boxes.grid->dims.x;
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        const uint4 cells = footprints[item];
        const uint32_t box = item * BLOCK_THREADS + threadIdx.x;
        const uint32_t columns = cells.z - cells.x + 1;
        batch.starts[box] = item_index(item) < n ? columns * (cells.w - cells.y + 1) : 0;
        batch.tiles[box] = cells.y * grid_columns + cells.x;
        batch.columns[box] = columns;
        batch.indices[box] = indices[item];
    }
    __syncthreads();

    const uint32_t end = min(scan_batch(batch, expansion.states), expansion.capacity);
    const uint32_t begin = min(batch.starts[0], end);
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
        expansion.totals->entries = end;
    }
    if (end - begin > MOST_OWN_ENTRIES) {
        leave_pieces(expansion, batch, begin, end);
    } else if (end > begin) {
        write_entries(batch, grid_columns, begin, end, to);
    }
}

template <typename Key> __global__ void finish_expansion(Expansion expansion, Entries<Key> to) {
    __shared__ Batch batch;
    const Totals totals = *expansion.totals;
    for (uint32_t number = blockIdx.x; number < totals.pieces; number += gridDim.x) {
        const Piece piece = expansion.pieces[number];
        copy_batch(expansion.batches[piece.batch], batch);
        __syncthreads();
        write_entries(batch, expansion.boxes.grid->dims.x, piece.begin, piece.end, to);
        __syncthreads();
    }
    for (uint32_t entry = totals.entries + blockIdx.x * BLOCK_THREADS + threadIdx.x;
         entry < expansion.capacity; entry += gridDim.x * BLOCK_THREADS) {
        to.keys[entry] = static_cast<Key>(UINT64_MAX);
    }
}

template <typename Key> void Expansion::write(const Entries<Key> &to) const {
    begin_expansion<<<blocks / BLOCK_THREADS + 1, BLOCK_THREADS, 0, stream>>>(*this);
    launch_over(boxes.n, stream, expand_boxes<Key>, *this, to);
    finish_expansion<<<min(most_pieces, MOST_PIECE_BLOCKS), BLOCK_THREADS, 0, stream>>>(*this, to);
    CHECK(cudaGetLastError());
}
