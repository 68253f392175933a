/* The buffers that a device's runners share, and where in them a sample runs. */
#include "device/vulkan/device.h"

#include "base/json.h"
#include "platform/system.h"

#define LARGEST_SMALL (256 * KIB)
#define PLACEMENT_STEP (4 * KIB)
enum { GPU_PLACEMENTS = 64, CPU_PLACEMENTS = 4, MOST_LARGE_COPIES = 8 };
/* The large copies together take at most this part of the device's memory. */
enum { MEMORY_PARTS = 64 };

uint32_t vulkan_place(const VulkanDevice *device, const RunnerParams *params, Copies *copies) {
    const Bundle *bundle = params->bundle;
    uint32_t placements = device->base.limits.cpu ? CPU_PLACEMENTS : GPU_PLACEMENTS;
    if (!params->scene || scene_is_host_timed(params->scene))
        placements = 1;
    /* One untimed run does not make a large buffer as hot in a new place as it would become. */
    uint32_t large = params->cold ? MIN(placements, MOST_LARGE_COPIES) : 1;
    uint64_t bytes = bundle_bytes(bundle, ROLE_OUTPUT) + bundle_bytes(bundle, ROLE_SCRATCH);
    uint64_t room = MIN(json_get_count(device->base.description, "memory_bytes") / MEMORY_PARTS,
                        device->base.limits.max_buffer_bytes);
    while (large > 1 && large * (bytes + PLACEMENT_STEP) > room)
        large /= 2;
    for (uint32_t i = 0; i < bundle->buffer_count; i++) {
        const BundleBuffer *buffer = &bundle->buffers[i];
        copies[i] = (Copies){divide_up(buffer->bytes, PLACEMENT_STEP) * PLACEMENT_STEP, 1};
        if (buffer->role == ROLE_OUTPUT || buffer->role == ROLE_SCRATCH)
            copies[i].count = buffer->bytes <= LARGEST_SMALL ? placements : large;
    }
    return placements;
}

static uint64_t room_for(const BundleBuffer *buffer, Copies copies) {
    return (copies.count - 1) * copies.stride + buffer->bytes;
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
        if (buffer->role != ROLE_INPUT) {
            gpu_buffer_destroy(gpu, &device->decoys[i]);
            continue;
        }
        if (!gpu_buffer_reserve(gpu, &device->buffers[i], buffer->bytes, buffer->on_host, err) ||
            !gpu_buffer_reserve(gpu, &device->decoys[i], buffer->bytes, buffer->on_host, err))
            return false;
        double start = system_now();
        if (!gpu_write(gpu, device->buffers[i], buffer->data, buffer->bytes, err))
            return false;
        device->upload_us += (system_now() - start) * 1e6;
    }
    device->loaded = scene;
    return true;
}

bool vulkan_load_own(VulkanDevice *device, const BundleBuffer *buffer, Copies copies,
                     GpuBuffer **slot, Error *err) {
    return gpu_buffer_reserve(device->gpu, slot, room_for(buffer, copies), false, err) &&
           (!buffer->words || gpu_write(device->gpu, *slot, buffer->words, buffer->bytes, err));
}

static bool try_load(VulkanDevice *device, const Scene *scene, const Bundle *bundle,
                     const Copies *copies, Error *err) {
    bool ok = device->loaded == scene || load_scene(device, scene, err);
    for (uint32_t i = 0; ok && i < bundle->buffer_count; i++) {
        const BundleBuffer *buffer = &bundle->buffers[i];
        if (i >= scene->buffer_count)
            ok = vulkan_load_own(device, buffer, copies[i], &device->buffers[i], err);
        else if (buffer->role == ROLE_OUTPUT)
            ok = gpu_buffer_reserve(device->gpu, &device->buffers[i], room_for(buffer, copies[i]),
                                    scene->buffers[i].on_host, err);
    }
    return ok;
}

bool vulkan_load(VulkanDevice *device, const Scene *scene, const Bundle *bundle,
                 const Copies *copies, Error *err) {
    enum { SPARE_SLOTS = 4 };
    vulkan_release(device, bundle->buffer_count + (device->loaded == scene ? SPARE_SLOTS : 0));
    if (try_load(device, scene, bundle, copies, err))
        return true;
    if (err->kind != ERROR_UNSUPPORTED)
        return false;
    /* Buffers kept from earlier bundles may be what is in the way. */
    vulkan_release(device, 0);
    device->loaded = NULL;
    return try_load(device, scene, bundle, copies, err);
}
