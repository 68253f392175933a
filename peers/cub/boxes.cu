// The problems bin-boxes and splat: list each box's entries, and group them. Their method.lua
// files compare the formulations.
#include "expand.cuh"
#include "grouping.cuh"

namespace {

constexpr int DEPTH_BITS = 32;

Boxes make_boxes(Device &device, const Options &options) {
    const uint32_t n = options.count("n");
    return {device.array<Grid>("grid", Role::input, 1),
            device.array<float4>("boxes", Role::input, n), n};
}

struct Listing {
    Listing(Device &device, const Options &options, const Boxes &boxes)
        : to(device, options, options.count("capacity")), expansion(device, boxes, to.length) {
        to.table.used = &expansion.totals->entries;
    }

    // Each tile's boxes keep the order in which they are expanded.
    Job by_tile(Device &device, bool packed) const {
        if (packed) {
            const int index_bits = bits_for(expansion.boxes.n);
            return to.packed(device, index_bits, [=, *this](uint32_t *keys) {
                expansion.write(Entries<uint32_t>{keys, nullptr, index_bits});
            });
        }
        return with_narrowest_key(to.table.tiles,
                                  [&](auto key) { return pairs<decltype(key)>(device); });
    }

    template <typename Key>
    Job pairs(Device &device, int low_bits = 0, const uint32_t *depths = nullptr) const {
        return to.pairs<Key>(device, low_bits, [=, *this](Key *keys, uint32_t *indices) {
            expansion.write(Entries<Key>{keys, indices, low_bits, depths});
        });
    }

    Grouping to;
    Expansion expansion;
};

__global__ void save_footprints(uint32_t n, Boxes boxes, uchar4 *narrow) {
    uint32_t indices[ITEMS_PER_THREAD];
    uint4 footprints[ITEMS_PER_THREAD];
    boxes.load(indices, footprints);
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        const uint4 cells = footprints[item];
        if (item_index(item) < n) {
            narrow[indices[item]] = make_uchar4(cells.x, cells.y, cells.z, cells.w);
        }
    }
}

// The boxes are then read in the order of depth. A footprint in four bytes, where `save` asks for
// it, keeps those scattered reads in the cache.
Job depth_first(Device &device, const Options &options, const Boxes &boxes, bool save) {
    constexpr uint32_t MOST_CELLS = UINT8_MAX + 1;
    if (save && (options.count("cols") > MOST_CELLS || options.count("rows") > MOST_CELLS)) {
        throw Unsupported("a saved footprint holds at most 256 columns and rows");
    }
    const uint32_t n = boxes.n;
    const auto *depths = device.array<OrderedFloat>("depths", Role::input, n);
    auto *sorted_depths = device.array<OrderedFloat>("sorted_depths", Role::scratch, n);
    uint32_t *order = device.array<uint32_t>("order", Role::scratch, n);
    uchar4 *narrow = save ? device.array<uchar4>("footprints", Role::scratch, n) : nullptr;
    const Job sort = sort_pairs(device, depths, sorted_depths, kept_indices(device, n), order, n,
                                {0, DEPTH_BITS});
    const Job list = Listing(device, options, {boxes.grid, boxes.boxes, n, order, narrow})
                         .by_tile(device, false);
    return [=, stream = device.stream] {
        sort();
        if (save) {
            launch_over(n, stream, save_footprints, boxes, narrow);
        }
        list();
    };
}

} // namespace

Job make_bin_boxes(Device &device, const Options &options) {
    const bool packed = options.choice("formulation", {"pairs", "packed"}) == "packed";
    return Listing(device, options, make_boxes(device, options)).by_tile(device, packed);
}

Job make_splat(Device &device, const Options &options) {
    const std::string formulation =
        options.choice("formulation", {"depth-first", "saved-footprints", "one-sort"});
    const Boxes boxes = make_boxes(device, options);
    if (formulation != "one-sort") {
        return depth_first(device, options, boxes, formulation == "saved-footprints");
    }
    const uint32_t *depths = device.array<uint32_t>("depths", Role::input, boxes.n);
    return Listing(device, options, boxes).pairs<uint64_t>(device, DEPTH_BITS, depths);
}
