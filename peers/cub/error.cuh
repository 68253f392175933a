// Failures travel as exceptions to main, which turns each into one reply line.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

// The job cannot run on this machine or with these options. Any other exception is an error.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

#define CHECK(...) check_cuda((__VA_ARGS__), #__VA_ARGS__)

inline void check_cuda(cudaError_t result, const char *call) {
    if (result == cudaErrorMemoryAllocation) {
        throw Unsupported("out of CUDA device memory");
    }
    if (result != cudaSuccess) {
        throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(result));
    }
}
