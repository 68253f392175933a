/* The buffers that a device's runners share, and where in them a sample runs. */
#include "device/vulkan/device.h"

#include "platform/system.h"

/* A larger buffer spreads evenly over the cache wherever it lies. */
#define LARGEST_MOVED (256 * KIB)
#define PLACEMENT_STEP (4 * KIB)
enum { GPU_PLACEMENTS = 64, CPU_PLACEMENTS = 4 };

uint64_t placement_stride(BufferRole role, uint64_t bytes) {
    bool moves = (role == ROLE_OUTPUT || role == ROLE_SCRATCH) && bytes <= LARGEST_MOVED;
    return moves ? divide_up(bytes, PLACEMENT_STEP) * PLACEMENT_STEP : 0;
}

uint32_t placement_count(const VulkanDevice *device) {
    return device->base.limits.cpu ? CPU_PLACEMENTS : GPU_PLACEMENTS;
}

static uint64_t room_for(const VulkanDevice *device, BufferRole role, uint64_t bytes) {
    return MAX(bytes, placement_stride(role, bytes) * placement_count(device));
}

void vulkan_release(VulkanDevice *device, uint32_t first) {
    for (uint32_t i = first; i < BUNDLE_MOST_BUFFERS; i++) {
        gpu_buffer_destroy(device->gpu, &device->buffers[i]);
        gpu_buffer_destroy(device->gpu, &device->decoys[i]);
    }
}

static bool load_scene(VulkanDevice *device, const Scene *scene, Error *err) {
    Gpu *gpu = device->gpu;
    device->upload_us = 0;
    device->variant = NULL;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (!gpu_buffer_reserve(gpu, &device->buffers[i],
                                room_for(device, buffer->role, buffer->bytes), buffer->on_host,
                                err))
            return false;
        if (buffer->role != ROLE_INPUT) {
            gpu_buffer_destroy(gpu, &device->decoys[i]);
            continue;
        }
        if (!gpu_buffer_reserve(gpu, &device->decoys[i], buffer->bytes, buffer->on_host, err))
            return false;
        double start = system_now();
        if (!gpu_write(gpu, device->buffers[i], buffer->data, buffer->bytes, err))
            return false;
        device->upload_us += (system_now() - start) * 1e6;
    }
    device->loaded = scene;
    return true;
}

bool vulkan_load_own(VulkanDevice *device, const BundleBuffer *buffer, GpuBuffer **slot,
                     Error *err) {
    return gpu_buffer_reserve(device->gpu, slot, room_for(device, buffer->role, buffer->bytes),
                              false, err) &&
           (!buffer->words || gpu_write(device->gpu, *slot, buffer->words, buffer->bytes, err));
}

static bool try_load(VulkanDevice *device, const Scene *scene, const Bundle *bundle, Error *err) {
    bool ok = device->loaded == scene || load_scene(device, scene, err);
    for (uint32_t i = scene->buffer_count; ok && i < bundle->buffer_count; i++)
        ok = vulkan_load_own(device, &bundle->buffers[i], &device->buffers[i], err);
    return ok;
}

bool vulkan_load(VulkanDevice *device, const Scene *scene, const Bundle *bundle, Error *err) {
    enum { SPARE_SLOTS = 4 };
    vulkan_release(device, bundle->buffer_count + (device->loaded == scene ? SPARE_SLOTS : 0));
    if (try_load(device, scene, bundle, err))
        return true;
    if (err->kind != ERROR_UNSUPPORTED)
        return false;
    /* Buffers kept from earlier bundles may be what is in the way. */
    vulkan_release(device, 0);
    device->loaded = NULL;
    return try_load(device, scene, bundle, err);
}
