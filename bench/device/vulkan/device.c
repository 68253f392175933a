#include "device/vulkan/device.h"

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
    vulkan_release((VulkanDevice *)device, 0);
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
