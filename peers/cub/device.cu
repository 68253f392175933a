#include "device.cuh"

#include "streaming.cuh"

#include <cstdio>

namespace {

std::string uuid_of(int ordinal) {
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, ordinal));
    std::string text;
    for (const char byte : properties.uuid.bytes) {
        char digits[3];
        std::snprintf(digits, sizeof digits, "%02x", static_cast<unsigned char>(byte));
        text += digits;
    }
    return text;
}

int find_ordinal(const std::string &uuid) {
    int count = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    if (result != cudaSuccess) {
        throw Unsupported(std::string("no CUDA device: ") + cudaGetErrorString(result));
    }
    std::string seen;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        const std::string candidate = uuid_of(ordinal);
        if (candidate == uuid || uuid.find_first_not_of('0') == std::string::npos) {
            return ordinal;
        }
        seen += " " + candidate;
    }
    throw Unsupported("no CUDA device has the UUID " + uuid + "; found" + seen);
}

__global__ void fill(size_t count, uint32_t *words, uint32_t word) {
    for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
        const size_t index = item_index<size_t>(item);
        if (index < count) {
            words[index] = word;
        }
    }
}

} // namespace

Device::Device(const std::string &uuid) {
    CHECK(cudaSetDevice(find_ordinal(uuid)));
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
}

void *Device::allocate(const char *name, Role role, size_t bytes) {
    const size_t padded = divide_up(bytes, VECTOR_BYTES) * VECTOR_BYTES;
    void *memory = nullptr;
    CHECK(cudaMalloc(&memory, padded));
    CHECK(cudaMemsetAsync(memory, 0, padded, stream));
    buffers.push_back({name, role, memory, bytes});
    return memory;
}

const Buffer &Device::find(const std::string &name) const {
    for (const Buffer &buffer : buffers) {
        if (buffer.name == name && (buffer.role == Role::input || buffer.role == Role::output)) {
            return buffer;
        }
    }
    throw std::runtime_error("no input or output is named '" + name + "'");
}

size_t Device::scratch_bytes() const {
    size_t total = 0;
    for (const Buffer &buffer : buffers) {
        if (buffer.role == Role::scratch || buffer.role == Role::constant) {
            total += buffer.bytes;
        }
    }
    return total;
}

void Device::upload(const Buffer &buffer, const void *source) const {
    CHECK(cudaMemcpyAsync(buffer.memory, source, buffer.bytes, cudaMemcpyHostToDevice, stream));
    wait();
}

void Device::download(const Buffer &buffer, void *destination, size_t bytes) const {
    CHECK(cudaMemcpyAsync(destination, buffer.memory, bytes, cudaMemcpyDeviceToHost, stream));
    wait();
}

void Device::poison(uint32_t word) const {
    for (const Buffer &buffer : buffers) {
        if (buffer.role == Role::output || buffer.role == Role::scratch) {
            launch_over(divide_up(buffer.bytes, sizeof word), stream, fill,
                        static_cast<uint32_t *>(buffer.memory), word);
        }
    }
    wait();
}

void Device::wait() const {
    CHECK(cudaStreamSynchronize(stream));
}
