// The sort problem: one call of DeviceRadixSort::SortPairs. The inputs must survive, which rules
// out DoubleBuffer; this form moves the same bytes, and keeps its second copy in its own storage.
#include "job.cuh"

#include <cub/device/device_radix_sort.cuh>

Job make_sort(Device &device, const Options &options) {
    options.choice("formulation", {"pairs"});
    const uint32_t n = options.count("n");
    const uint32_t *keys = device.array<uint32_t>("keys", Role::input, n);
    const uint32_t *values = device.array<uint32_t>("values", Role::input, n);
    uint32_t *sorted_keys = device.array<uint32_t>("sorted_keys", Role::output, n);
    uint32_t *sorted_values = device.array<uint32_t>("sorted_values", Role::output, n);
    const cudaStream_t stream = device.stream;

    return with_storage(device, [=](void *storage, size_t &bytes) {
        constexpr int KEY_BITS = 32;
        return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted_keys, values,
                                               sorted_values, n, 0, KEY_BITS, stream);
    });
}
