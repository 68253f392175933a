// The CUDA device, its one stream and its buffers. A process serves one configuration, so
// everything made here lives until the process ends.
#pragma once

#include "error.cuh"

#include <cstdint>
#include <string>
#include <vector>

enum class Role {
    input,
    output,
    scratch,
    constant, // Scratch that is written once and depends on no input, so it is never poisoned
    eviction, // The timer's, and no part of the job
};

struct Buffer {
    std::string name;
    Role role;
    void *memory;
    size_t bytes;
};

class Device {
  public:
    // Every buffer is padded to a multiple of this, so vector accesses need no scalar tail.
    static constexpr size_t VECTOR_BYTES = 16;

    // Opens the device whose UUID is these 32 hex digits. Unsupported if there is none.
    explicit Device(const std::string &uuid);

    // Makes a zeroed array, with one dummy element if `count` is 0.
    template <typename T> T *array(const char *name, Role role, size_t count) {
        return static_cast<T *>(allocate(name, role, (count == 0 ? 1 : count) * sizeof(T)));
    }

    // Finds an input or an output, or throws.
    const Buffer &find(const std::string &name) const;

    size_t scratch_bytes() const;

    // These four return when the device is idle.
    void upload(const Buffer &buffer, const void *source) const;
    void download(const Buffer &buffer, void *destination, size_t bytes) const;
    void poison(uint32_t word) const;
    void wait() const;

    cudaStream_t stream = nullptr;

  private:
    void *allocate(const char *name, Role role, size_t bytes);

    std::vector<Buffer> buffers;
};
