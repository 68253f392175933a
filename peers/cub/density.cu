// The density problem, by DeviceHistogram or by sorting. Its method.lua lists the formulations.
#include "keys.cuh"
#include "radix.cuh"
#include "table.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace {

// A sample is the tile of a point. CUB gives a thread 16 samples in a row, and their order does not
// matter, so each warp's points are dealt out in a way that coalesces its loads.
struct TileOfSample {
    static constexpr uint32_t IN_A_ROW = 16;
    static constexpr uint32_t WARP_SAMPLES = IN_A_ROW * WARP_THREADS;

    const Grid *grid;
    const float2 *points;
    uint32_t dealt; // The samples of whole warps

    __device__ float operator()(uint32_t sample) const {
        const uint32_t place = sample % WARP_SAMPLES;
        const uint32_t other = sample - place + place % IN_A_ROW * WARP_THREADS + place / IN_A_ROW;
        const float2 point = __ldg(&points[sample < dealt ? other : sample]);
        return static_cast<float>(tile_of(*grid, point.x, point.y));
    }
};

// Levels are floats, which hold every tile exactly, because integer ones cost a division a sample.
template <typename Samples>
Job histogram(Device &device, Samples samples, uint32_t n, const Table &table) {
    const auto algorithm = [=, stream = device.stream](void *storage, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(
            storage, bytes, samples, table.counts, static_cast<int>(table.tiles) + 1, 0.0F,
            static_cast<float>(table.tiles), static_cast<int>(n), stream);
    };
    size_t bytes = 0;
    CHECK(algorithm(nullptr, bytes));
    if (bytes / sizeof(uint32_t) > INT32_MAX) {
        throw Unsupported("DeviceHistogram's copies of the counts would overflow its offsets");
    }
    return with_storage(device, algorithm);
}

Job histogram_of_points(Device &device, const Points &points, const Table &table) {
    const TileOfSample tile{points.grid, points.points,
                            points.n - points.n % TileOfSample::WARP_SAMPLES};
    const auto tiles = thrust::make_transform_iterator(thrust::make_counting_iterator(0U), tile);
    return histogram(device, tiles, points.n, table);
}

template <typename Key>
Job histogram_of_keys(Device &device, const Points &points, const Table &table) {
    Key *keys = device.array<Key>("keys", Role::scratch, points.n);
    return [=, count = histogram(device, keys, points.n, table)] {
        points.make_keys(StoreKeys<Key>{keys});
        count();
    };
}

template <typename Key> Job count_sorted(Device &device, const Points &points, const Table &table) {
    Key *keys = device.array<Key>("keys", Role::scratch, points.n);
    const Sort<Key> sort = sort_own_keys(device, keys, points.n, {0, bits_for(table.tiles)});
    return [=] {
        points.make_keys(StoreKeys<Key>{keys});
        sort.run();
        write_table(table, sort.sorted_keys, points.n, 0, points.stream);
    };
}

// A tile's sum is the difference of two running sums, which holds modulo 2^32.
template <typename Key> Job sum_sorted(Device &device, const Points &points, Table table) {
    const uint32_t *weights = device.array<uint32_t>("weights", Role::input, points.n);
    Key *keys = device.array<Key>("keys", Role::scratch, points.n);
    Key *sorted_keys = device.array<Key>("sorted_keys", Role::scratch, points.n);
    uint32_t *sums = device.array<uint32_t>("sums", Role::scratch, points.n);
    table.sums = sums;
    const Job sort =
        sort_pairs(device, keys, sorted_keys, weights, sums, points.n, {0, bits_for(table.tiles)});
    const Job scan = with_storage(device, [=](void *storage, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, sums, points.n, points.stream);
    });
    return [=] {
        points.make_keys(StoreKeys<Key>{keys});
        sort();
        scan();
        write_table(table, sorted_keys, points.n, 0, points.stream);
    };
}

} // namespace

Job make_density(Device &device, const Options &options) {
    const std::string formulation =
        options.choice("formulation", {"sort", "histogram", "histogram-keys"});
    const bool weighted = options.choice("weights", {"none", "u32"}) == "u32";
    if (weighted && formulation != "sort") {
        throw Unsupported("DeviceHistogram takes no weights");
    }
    const Points points(device, options.count("n"));
    const Table table = make_table(device, options);

    if (formulation == "histogram") {
        return histogram_of_points(device, points, table);
    }
    return with_narrowest_key(table.tiles, [&](auto key) {
        using Key = decltype(key);
        if (formulation == "histogram-keys") {
            return histogram_of_keys<Key>(device, points, table);
        }
        return weighted ? sum_sorted<Key>(device, points, table)
                        : count_sorted<Key>(device, points, table);
    });
}
