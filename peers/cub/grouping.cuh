// Groups indices by tile: a stable sort on the tile's bits alone, and a search for the table.
#pragma once

#include "grid.cuh"
#include "radix.cuh"
#include "table.cuh"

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

struct Grouping {
    // Makes the outputs, with `length` slots in `binned`.
    Grouping(Device &device, const Options &options, uint32_t length)
        : table(make_table(device, options)),
          binned(device.array<uint32_t>("binned", Role::output, length)), length(length) {
        table.starts = device.array<uint32_t>("starts", Role::output, table.tiles);
    }

    // write(keys, indices) enqueues what fills them. Tiles lie above the keys' `low_bits`, which
    // are sorted too.
    template <typename Key, typename Write>
    Job pairs(Device &device, int low_bits, Write write) const {
        const Sort<Key> sort =
            sort_own_pairs<Key>(device, binned, length, {0, low_bits + bits_for(table.tiles)});
        return [=, *this, stream = device.stream] {
            write(sort.keys, sort.values);
            sort.run();
            write_table(table, sort.sorted_keys, length, low_bits, stream);
        };
    }

    // The tile and the index share one word, so the sort carries no values.
    template <typename Write> Job packed(Device &device, int index_bits, Write write) const {
        constexpr int KEY_BITS = 32;
        const int end_bit = index_bits + bits_for(table.tiles);
        if (end_bit > KEY_BITS) {
            throw Unsupported("a tile and an index need " + std::to_string(end_bit) +
                              " bits, and a packed key has 32");
        }
        const Sort<uint32_t> sort = sort_own_keys(device, binned, length, {index_bits, end_bit});
        return [=, *this, stream = device.stream] {
            write(sort.keys);
            sort.run();
            write_table(table, sort.sorted_keys, length, index_bits, stream);
            launch_over(divide_up(length, 4U), stream, unpack_indices, sort.sorted_keys,
                        (1U << index_bits) - 1, binned);
        };
    }

    Table table;
    uint32_t *binned;
    uint32_t length;
};
