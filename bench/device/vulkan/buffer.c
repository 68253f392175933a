/* Buffers, and moving their content through one staging buffer of bounded size. */
#include "device/vulkan/vulkan.h"

#include "base/json.h"
#include "platform/thread.h"

#include <stdlib.h>

#define STAGING_BYTES (64 * MIB)
#define SMALLEST_CAPACITY (64 * KIB)
/* A buffer is kept for a smaller one if that wastes at most this part of the device's memory. */
enum { WASTED_PARTS = 256 };

#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

/* Vulkan lists the plainest type with given properties first. */
static uint32_t memory_type(const Gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    const VkPhysicalDeviceMemoryProperties *memory = &gpu->adapter->memory;
    for (uint32_t type = 0; type < memory->memoryTypeCount; type++)
        if (allowed >> type & 1 && (memory->memoryTypes[type].propertyFlags & wanted) == wanted)
            return type;
    return UINT32_MAX;
}

static bool create_buffer(Gpu *gpu, GpuBuffer *buffer, bool on_host, Error *err) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = buffer->capacity,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VK_CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer->handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    uint32_t type = memory_type(gpu, needs.memoryTypeBits,
                                on_host ? HOST_MEMORY | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                        : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if (type == UINT32_MAX && on_host)
        type = memory_type(gpu, needs.memoryTypeBits, HOST_MEMORY);
    const VkPhysicalDeviceMemoryProperties *memory = &gpu->adapter->memory;
    if (type == UINT32_MAX ||
        needs.size > memory->memoryHeaps[memory->memoryTypes[type].heapIndex].size)
        return FAIL(err, ERROR_UNSUPPORTED, "out of device memory");
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = needs.size,
                                       .memoryTypeIndex = type};
    VK_CHECK(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer->memory));
    VK_CHECK(vkBindBufferMemory(gpu->device, buffer->handle, buffer->memory, 0));
    if (on_host)
        VK_CHECK(vkMapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped));
    return true;
done:
    return false;
}

bool gpu_buffer_reserve(Gpu *gpu, GpuBuffer **buffer, uint64_t bytes, bool on_host, Error *err) {
    const GpuBuffer *old = *buffer;
    uint64_t waste = json_get_count(gpu->adapter->description, "memory_bytes") / WASTED_PARTS;
    if (old && old->capacity >= bytes && old->capacity - bytes <= waste &&
        (old->mapped != NULL) == on_host)
        return true;
    gpu_buffer_destroy(gpu, buffer);
    uint64_t largest = gpu->adapter->largest_buffer;
    if (bytes > largest)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "a buffer of %.1f MiB is past the device's limit of %.1f",
                    (double)bytes / (double)MIB, (double)largest / (double)MIB);
    *buffer = allocate(1, sizeof **buffer);
    (*buffer)->capacity =
        MIN(divide_up(MAX(bytes, 1), SMALLEST_CAPACITY) * SMALLEST_CAPACITY, largest);
    if (create_buffer(gpu, *buffer, on_host, err))
        return true;
    gpu_buffer_destroy(gpu, buffer);
    return FAIL_IN(err, "a buffer of %.1f MiB", (double)bytes / (double)MIB);
}

void gpu_buffer_destroy(Gpu *gpu, GpuBuffer **buffer) {
    if (!*buffer)
        return;
    vkDestroyBuffer(gpu->device, (*buffer)->handle, NULL);
    vkFreeMemory(gpu->device, (*buffer)->memory, NULL);
    free(*buffer);
    *buffer = NULL;
}

void *gpu_buffer_memory(const GpuBuffer *buffer) {
    return buffer->mapped;
}

static bool copy_now(Gpu *gpu, const GpuBuffer *from, const GpuBuffer *to, VkBufferCopy region,
                     Error *err) {
    if (!gpu_begin(gpu, err))
        return false;
    vkCmdCopyBuffer(gpu->commands, from->handle, to->handle, 1, &region);
    return gpu_end(gpu, err) && gpu_submit(gpu, err);
}

bool gpu_write(Gpu *gpu, GpuBuffer *buffer, const void *from, uint64_t bytes, Error *err) {
    bool ok = gpu_buffer_reserve(gpu, &gpu->staging, STAGING_BYTES, true, err);
    for (uint64_t at = 0; ok && at < bytes; at += STAGING_BYTES) {
        uint64_t size = MIN(bytes - at, STAGING_BYTES);
        parallel_copy(gpu->staging->mapped, (const char *)from + at, size);
        ok =
            copy_now(gpu, gpu->staging, buffer, (VkBufferCopy){.dstOffset = at, .size = size}, err);
    }
    return ok;
}

/* Brings the piece of a buffer that starts at `at` into staging, and returns its size, or 0. */
static uint64_t stage_piece(Gpu *gpu, const GpuBuffer *buffer, uint64_t at, uint64_t end,
                            Error *err) {
    VkBufferCopy region = {.srcOffset = at, .size = MIN(end - at, STAGING_BYTES)};
    bool ok = gpu_buffer_reserve(gpu, &gpu->staging, STAGING_BYTES, true, err) &&
              copy_now(gpu, buffer, gpu->staging, region, err);
    return ok ? region.size : 0;
}

bool gpu_read(Gpu *gpu, GpuBuffer *buffer, uint64_t offset, void *to, uint64_t bytes, Error *err) {
    for (uint64_t at = 0; at < bytes; at += STAGING_BYTES) {
        uint64_t size = stage_piece(gpu, buffer, offset + at, offset + bytes, err);
        if (!size)
            return false;
        parallel_copy((char *)to + at, gpu->staging->mapped, size);
    }
    return true;
}

bool gpu_compare(Gpu *gpu, GpuBuffer *buffer, const void *with, uint64_t bytes, bool *same,
                 Error *err) {
    *same = true;
    for (uint64_t at = 0; *same && at < bytes; at += STAGING_BYTES) {
        uint64_t size = stage_piece(gpu, buffer, at, bytes, err);
        if (!size)
            return false;
        *same = parallel_equal((const char *)with + at, gpu->staging->mapped, size);
    }
    return true;
}

bool gpu_fill(Gpu *gpu, const GpuFill *fills, uint32_t count, Error *err) {
    if (!gpu_begin(gpu, err))
        return false;
    for (uint32_t i = 0; i < count; i++)
        vkCmdFillBuffer(gpu->commands, fills[i].buffer->handle, 0, fills[i].bytes, fills[i].word);
    return gpu_end(gpu, err) && gpu_submit(gpu, err);
}
