// DeviceRadixSort as jobs. Each kind of sort takes long to compile, so radix.cu holds them all.
#pragma once

#include "job.cuh"

// A float that sorts in IEEE total order. CUB's own takes -0 for +0.
struct OrderedFloat {
    float value;
};

// The bits of a key that are compared.
struct Bits {
    int begin;
    int end;
};

// These two leave their inputs as they are.
template <typename Key>
Job sort_keys(Device &device, const Key *keys, Key *sorted_keys, uint32_t n, Bits bits);
template <typename Key>
Job sort_pairs(Device &device, const Key *keys, Key *sorted_keys, const uint32_t *values,
               uint32_t *sorted_values, uint32_t n, Bits bits);

// A sort that overwrites its inputs, which saves it a third copy. Fill them, and then run it.
template <typename Key> struct Sort {
    Key *keys;
    uint32_t *values;
    const Key *sorted_keys;
    Job run;
};

// `room` is an array that it may use as one of the two copies.
template <typename Key> Sort<Key> sort_own_keys(Device &device, Key *room, uint32_t n, Bits bits);
template <typename Key>
Sort<Key> sort_own_pairs(Device &device, uint32_t *sorted_values, uint32_t n, Bits bits);

// The indices 0 to n - 1 are the same in every frame, so these are written once, untimed.
const uint32_t *kept_indices(Device &device, uint32_t n);
void write_indices(uint32_t *indices, uint32_t n, cudaStream_t stream);
