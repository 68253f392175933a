// The bin problem: make keys, and group them. The sort is stable, so the result is ordered.
// kernels/bin/cub compares the formulations.
#include "grouping.cuh"
#include "keys.cuh"

namespace {

template <typename Key> Job bin_pairs(Device &device, const Points &points, const Grouping &to) {
    return to.pairs<Key>(device, 0, [=](Key *keys, uint32_t *indices) {
        points.make_keys(StoreKeysAndIndices<Key>{keys, indices});
    });
}

template <typename Key>
Job bin_kept_indices(Device &device, const Points &points, const Grouping &to) {
    Key *keys = device.array<Key>("keys", Role::scratch, points.n);
    Key *sorted_keys = device.array<Key>("sorted_keys", Role::scratch, points.n);
    const Job sort = sort_pairs(device, keys, sorted_keys, kept_indices(device, points.n),
                                to.binned, points.n, {0, bits_for(to.table.tiles)});
    return [=] {
        points.make_keys(StoreKeys<Key>{keys});
        sort();
        write_table(to.table, sorted_keys, points.n, 0, points.stream);
    };
}

} // namespace

Job make_bin(Device &device, const Options &options) {
    const std::string formulation =
        options.choice("formulation", {"pairs", "kept-indices", "packed"});
    const Points points(device, options.count("n"));
    const Grouping to(device, options, points.n);

    if (formulation == "packed") {
        const int index_bits = bits_for(points.n);
        return to.packed(device, index_bits, [=](uint32_t *keys) {
            points.make_keys(StorePacked{keys, index_bits});
        });
    }
    return with_narrowest_key(to.table.tiles, [&](auto key) {
        using Key = decltype(key);
        return formulation == "pairs" ? bin_pairs<Key>(device, points, to)
                                      : bin_kept_indices<Key>(device, points, to);
    });
}
