#include "radix.cuh"

#include "streaming.cuh"

#include <cub/device/device_radix_sort.cuh>

#include <memory>

template <> struct cub::NumericTraits<OrderedFloat> : cub::NumericTraits<float> {};

namespace {

// Four to an element.
__global__ void count_up(uint32_t quads, uint4 *indices) {
#pragma unroll
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        const uint32_t first = 4 * item_index(item);
        if (item_index(item) < quads) {
            indices[item_index(item)] = {first, first + 1, first + 2, first + 3};
        }
    }
}

} // namespace

void write_indices(uint32_t *indices, uint32_t n, cudaStream_t stream) {
    launch_over(divide_up(n, 4U), stream, count_up, reinterpret_cast<uint4 *>(indices));
}

const uint32_t *kept_indices(Device &device, uint32_t n) {
    uint32_t *indices = device.array<uint32_t>("indices", Role::constant, n);
    write_indices(indices, n, device.stream);
    return indices;
}

template <typename Key>
Job sort_keys(Device &device, const Key *keys, Key *sorted_keys, uint32_t n, Bits bits) {
    return with_storage(device, [=, stream = device.stream](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, sorted_keys, n, bits.begin,
                                              bits.end, stream);
    });
}

template <typename Key>
Job sort_pairs(Device &device, const Key *keys, Key *sorted_keys, const uint32_t *values,
               uint32_t *sorted_values, uint32_t n, Bits bits) {
    return with_storage(device, [=, stream = device.stream](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted_keys, values,
                                               sorted_values, n, bits.begin, bits.end, stream);
    });
}

// CUB chooses the half of a DoubleBuffer in which a sort ends. A trial run shows which.
template <typename Key> Sort<Key> sort_own_keys(Device &device, Key *room, uint32_t n, Bits bits) {
    Key *other = device.array<Key>("other_keys", Role::scratch, n);
    const auto ended = std::make_shared<Key *>();
    const Job run = with_storage(device, [=, stream = device.stream](void *storage, size_t &bytes) {
        cub::DoubleBuffer<Key> keys{room, other};
        const cudaError_t result =
            cub::DeviceRadixSort::SortKeys(storage, bytes, keys, n, bits.begin, bits.end, stream);
        *ended = keys.Current();
        return result;
    });
    run();
    return {room, nullptr, *ended, run};
}

// The values start in the half that brings them to `sorted_values` without a copy.
template <typename Key>
Sort<Key> sort_own_pairs(Device &device, uint32_t *sorted_values, uint32_t n, Bits bits) {
    struct Halves {
        cub::DoubleBuffer<Key> keys;
        cub::DoubleBuffer<uint32_t> values;
    };
    Halves start{{device.array<Key>("keys", Role::scratch, n),
                  device.array<Key>("other_keys", Role::scratch, n)},
                 {sorted_values, device.array<uint32_t>("other_values", Role::scratch, n)}};
    const auto halves = std::make_shared<Halves>(start);
    const Job run = with_storage(device, [=, stream = device.stream](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, halves->keys, halves->values, n,
                                               bits.begin, bits.end, stream);
    });
    run();
    if (halves->values.Current() != sorted_values) {
        start.values.selector = 1;
    }
    return {start.keys.Current(), start.values.Current(), halves->keys.Current(), [=] {
                *halves = start;
                run();
            }};
}

#define KEYS(Key)                                                         \
    template Job sort_keys(Device &, const Key *, Key *, uint32_t, Bits); \
    template Sort<Key> sort_own_keys(Device &, Key *, uint32_t, Bits)
#define PAIRS(Key)                                                                                \
    template Job sort_pairs(Device &, const Key *, Key *, const uint32_t *, uint32_t *, uint32_t, \
                            Bits);                                                                \
    template Sort<Key> sort_own_pairs<Key>(Device &, uint32_t *, uint32_t, Bits)

KEYS(uint8_t);
KEYS(uint16_t);
KEYS(uint32_t);
KEYS(int32_t);
KEYS(OrderedFloat);
PAIRS(uint8_t);
PAIRS(uint16_t);
PAIRS(uint32_t);
PAIRS(uint64_t);
PAIRS(int32_t);
PAIRS(OrderedFloat);
