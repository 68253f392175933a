// A job is one problem in one formulation. Making it allocates all of its buffers; calling it
// puts one whole run on the device's stream, and neither allocates nor waits.
#pragma once

#include "device.cuh"
#include "options.cuh"

#include <functional>

using Job = std::function<void()>;

Job make_bin(Device &device, const Options &options);
Job make_bin_boxes(Device &device, const Options &options);
Job make_density(Device &device, const Options &options);
Job make_filter(Device &device, const Options &options);
Job make_sort(Device &device, const Options &options);
Job make_splat(Device &device, const Options &options);

// Turns a CUB call, algorithm(storage, bytes), into a job whose temporary storage is ready.
template <typename Algorithm> Job with_storage(Device &device, Algorithm algorithm) {
    size_t needed = 0;
    CHECK(algorithm(nullptr, needed));
    void *storage = device.array<char>("cub_storage", Role::scratch, needed);
    return [=] {
        size_t bytes = needed;
        CHECK(algorithm(storage, bytes));
    };
}
