// The bin problem: make keys, sort them on the tile's bits alone with DeviceRadixSort, and search
// them for the table. The sort is stable, so the result is ordered. docs/peers.md compares the
// formulations.
#include "bin_keys.cuh"
#include "bin_table.cuh"
#include "job.cuh"

#include <cub/device/device_radix_sort.cuh>

#include <memory>

namespace {

struct Bin {
    const Grid *grid;
    const float2 *points;
    uint32_t *binned;
    Table table;
    uint32_t n;
    int tile_bits;
    cudaStream_t stream;

    template <typename Store> void make_keys(Store store) const {
        launch_over(divide_up(n, 2U), stream, write_keys<Store>, grid, points, store);
    }
};

// The bits that tell `count` things apart.
int bits_for(uint32_t count) {
    int bits = 0;
    while ((uint64_t{1} << bits) < count) {
        ++bits;
    }
    return bits;
}

template <typename Key> Job bin_pairs(Device &device, const Bin &bin) {
    Key *keys = device.array<Key>("keys", Role::scratch, bin.n);
    Key *other_keys = device.array<Key>("other_keys", Role::scratch, bin.n);
    uint32_t *other_indices = device.array<uint32_t>("other_indices", Role::scratch, bin.n);

    struct Halves {
        cub::DoubleBuffer<Key> keys;
        cub::DoubleBuffer<uint32_t> indices;
    };
    const auto halves = std::make_shared<Halves>();
    const Job sort = with_storage(device, [=](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, halves->keys, halves->indices, bin.n,
                                               0, bin.tile_bits, bin.stream);
    });

    // CUB chooses the half in which the sort ends. A trial shows which, so that the indices can
    // start in the half that brings them to `binned` without a copy.
    Halves start{{keys, other_keys}, {bin.binned, other_indices}};
    *halves = start;
    sort();
    if (halves->indices.Current() != bin.binned) {
        start.indices = {other_indices, bin.binned};
    }

    return [=] {
        *halves = start;
        bin.make_keys(StoreKeysAndIndices<Key>{keys, halves->indices.Current()});
        sort();
        write_table(bin.table, halves->keys.Current(), bin.n, 0, bin.stream);
    };
}

// The indices 0 to n - 1 are the same in every frame, so they are written once, untimed.
template <typename Key> Job bin_kept_indices(Device &device, const Bin &bin) {
    Key *keys = device.array<Key>("keys", Role::scratch, bin.n);
    Key *sorted_keys = device.array<Key>("sorted_keys", Role::scratch, bin.n);
    uint32_t *indices = device.array<uint32_t>("indices", Role::constant, bin.n);
    bin.make_keys(StoreKeysAndIndices<Key>{keys, indices}); // For the indices alone

    const Job sort = with_storage(device, [=](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted_keys, indices,
                                               bin.binned, bin.n, 0, bin.tile_bits, bin.stream);
    });
    return [=] {
        bin.make_keys(StoreKeys<Key>{keys});
        sort();
        write_table(bin.table, sorted_keys, bin.n, 0, bin.stream);
    };
}

// The tile and the index share one word, so the sort carries no values.
Job bin_packed(Device &device, const Bin &bin) {
    constexpr int KEY_BITS = 32;
    const int index_bits = bits_for(bin.n);
    const int end_bit = index_bits + bin.tile_bits;
    if (end_bit > KEY_BITS) {
        throw Unsupported("a tile and an index need " + std::to_string(end_bit) +
                          " bits, and a packed key has 32");
    }
    uint32_t *other_keys = device.array<uint32_t>("other_keys", Role::scratch, bin.n);

    const auto keys = std::make_shared<cub::DoubleBuffer<uint32_t>>();
    const Job sort = with_storage(device, [=](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, *keys, bin.n, index_bits, end_bit,
                                              bin.stream);
    });
    return [=] {
        *keys = {bin.binned, other_keys};
        bin.make_keys(StorePacked{keys->Current(), index_bits});
        sort();
        write_table(bin.table, keys->Current(), bin.n, index_bits, bin.stream);
        launch_over(divide_up(bin.n, 4U), bin.stream, unpack_indices, keys->Current(),
                    (1U << index_bits) - 1, bin.binned);
    };
}

template <typename Key> Job bin_narrow(Device &device, const Bin &bin, bool keep_indices) {
    return keep_indices ? bin_kept_indices<Key>(device, bin) : bin_pairs<Key>(device, bin);
}

} // namespace

Job make_bin(Device &device, const Options &options) {
    const std::string formulation =
        options.choice("formulation", {"pairs", "kept-indices", "packed"});
    const bool wide_search = options.choice("search", {"wide", "binary"}) == "wide";
    const uint32_t n = options.count("n");
    const uint32_t tiles = options.count("tiles");
    if (tiles == 0) {
        throw std::runtime_error("tiles must be at least 1");
    }
    const Bin bin{device.array<Grid>("grid", Role::input, 1),
                  device.array<float2>("points", Role::input, n),
                  device.array<uint32_t>("binned", Role::output, n),
                  {device.array<uint32_t>("starts", Role::output, tiles),
                   device.array<uint32_t>("counts", Role::output, tiles), tiles,
                   wide_search ? widest_search(tiles) : 1},
                  n,
                  bits_for(tiles),
                  device.stream};

    if (formulation == "packed") {
        return bin_packed(device, bin);
    }
    const bool keep_indices = formulation == "kept-indices";
    if (tiles - 1 <= UINT8_MAX) {
        return bin_narrow<uint8_t>(device, bin, keep_indices);
    }
    if (tiles - 1 <= UINT16_MAX) {
        return bin_narrow<uint16_t>(device, bin, keep_indices);
    }
    return bin_narrow<uint32_t>(device, bin, keep_indices);
}
