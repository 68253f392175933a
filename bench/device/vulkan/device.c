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

static void release_buffers(VulkanDevice *device, uint32_t first) {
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
    release_buffers(device, bundle->buffer_count + (device->loaded == scene ? SPARE_SLOTS : 0));
    if (try_load(device, scene, bundle, err))
        return true;
    if (err->kind != ERROR_UNSUPPORTED)
        return false;
    /* Buffers kept from earlier bundles may be what is in the way. */
    release_buffers(device, 0);
    device->loaded = NULL;
    return try_load(device, scene, bundle, err);
}

static bool prepare(Device *device, const Bundle *bundle, bool robust, Error *err) {
    return gpu_prepare(((VulkanDevice *)device)->gpu, bundle, robust, err);
}

static json_t *statistics(Device *device, const Pass *pass, bool robust) {
    return gpu_statistics(((VulkanDevice *)device)->gpu, pass, robust);
}

static void forget(Device *device) {
    ((VulkanDevice *)device)->loaded = NULL;
}

static void trim(Device *device) {
    gpu_trim(((VulkanDevice *)device)->gpu);
}

static void close_device(Device *device) {
    release_buffers((VulkanDevice *)device, 0);
    gpu_close(&((VulkanDevice *)device)->gpu);
}

static Device *open_device(const DeviceParams *params, Error *err) {
    Gpu *gpu = gpu_open(params, err);
    if (!gpu)
        return NULL;
    VulkanDevice *self = allocate(1, sizeof *self);
    self->gpu = gpu;
    self->base =
        (Device){.limits = limits_from_json(json_object_get(gpu_description(gpu), "limits")),
                 .ability = gpu_only_compiles(gpu) ? DEVICE_COMPILES : DEVICE_TIMES,
                 .runner = vulkan_runner,
                 .prepare = prepare,
                 .statistics = statistics,
                 .forget = forget,
                 .trim = trim,
                 .close = close_device};
    self->base.description = arena_json(&self->base.arena, json_deep_copy(gpu_description(gpu)));
    return &self->base;
}

const DeviceKind VULKAN_DEVICES = {
    .open = open_device,
    .list = gpu_list,
    .hint = "Install the Vulkan loader and your GPU's driver. On Debian and Ubuntu: apt install "
            "libvulkan1 mesa-vulkan-drivers (AMD, Intel, and lavapipe for no GPU), or NVIDIA's "
            "driver with its Vulkan part (nvidia-vulkan-icd, libnvidia-gl). In a container, give "
            "it NVIDIA_DRIVER_CAPABILITIES=all. On macOS: brew install molten-vk vulkan-loader"};
