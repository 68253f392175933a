/* Chooses and opens a device. */
#include "device/vulkan/vulkan.h"

#include "base/json.h"
#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

static bool is_usable(const Adapter *adapter) {
    return !json_object_get(adapter->description, "unusable");
}

/* The kind of device first, then its memory. */
static uint64_t merit(const Adapter *adapter) {
    static const uint64_t BY_TYPE[] = {2, 4, 5, 3, 1};
    VkPhysicalDeviceType type = adapter->properties.deviceType;
    return is_usable(adapter) ? BY_TYPE[type < COUNT_OF(BY_TYPE) ? type : 0] * NO_LIMIT +
                                    json_get_count(adapter->description, "memory_bytes")
                              : 0;
}

static bool matches(Arena *arena, const Adapter *adapter, uint32_t index, const char *wanted,
                    bool by_index) {
    if (by_index)
        return strcmp(wanted, arena_format(arena, "%u", index)) == 0;
    const char *name = adapter->properties.deviceName;
    return strcasestr(name, wanted) ||
           (strstr(name, "llvmpipe") && strcasecmp(wanted, "lavapipe") == 0);
}

static const Adapter *choose(Gpu *gpu, const char *wanted, Error *err) {
    uint32_t count;
    const Adapter *adapters = adapters_find(&gpu->arena, &gpu->instance, &count, err), *best = NULL;
    if (!adapters)
        return NULL;
    /* "1" is an index, and "4090" part of a name. */
    bool by_index = wanted && strlen(wanted) <= 2 && !wanted[strspn(wanted, "0123456789")];
    Texts names = {0};
    for (uint32_t i = 0; i < count; i++) {
        LIST_ADD(&gpu->arena, names,
                 arena_format(&gpu->arena, "%u (%s)", i, adapters[i].properties.deviceName));
        if ((!wanted || matches(&gpu->arena, &adapters[i], i, wanted, by_index)) &&
            (!best || merit(&adapters[i]) > merit(best)))
            best = &adapters[i];
    }
    if (!best)
        error_set(err, ERROR_USAGE, "no device matches '%s'. Devices: %s", wanted,
                  texts_join(&gpu->arena, names, ", "));
    else if (!is_usable(best))
        error_set(err, ERROR_NO_DEVICE, "%s cannot be used: %s", best->properties.deviceName,
                  json_get_text(best->description, "unusable"));
    return best && is_usable(best) ? best : NULL;
}

static bool create_device(Gpu *gpu, Error *err) {
    const Adapter *adapter = gpu->adapter;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = adapter->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .pNext = &adapter->features,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = adapter->extension_count,
                                 .ppEnabledExtensionNames = adapter->extensions};
    VK_CHECK(vkCreateDevice(adapter->handle, &device, NULL, &gpu->device));
    if (gpu_only_compiles(gpu))
        return true;
    vkGetDeviceQueue(gpu->device, adapter->family, 0, &gpu->queue);

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = adapter->family};
    VK_CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = gpu->pool,
                                            .commandBufferCount = 1};
    VK_CHECK(vkAllocateCommandBuffers(gpu->device, &commands, &gpu->commands));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VK_CHECK(vkCreateFence(gpu->device, &fence, NULL, &gpu->fence));
    VkQueryPoolCreateInfo timestamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = MOST_TIMESTAMPS};
    VK_CHECK(vkCreateQueryPool(gpu->device, &timestamps, NULL, &gpu->timestamps));
    VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (adapter->driver == VK_DRIVER_ID_MOLTENVK)
        VK_CHECK(vkCreateEvent(gpu->device, &event, NULL, &gpu->encoder_break));
    return true;
done:
    err->kind = ERROR_NO_DEVICE;
    return FAIL_IN(err, "cannot open %s", adapter->properties.deviceName);
}

Gpu *gpu_open(const DeviceParams *params, Error *err) {
    Gpu *gpu = allocate(1, sizeof *gpu);
    gpu->timeout_s = params->timeout_s;
    gpu->pipelines = memo_create(pipeline_release);
    gpu->lasting_pipelines = memo_create(pipeline_release);
    if (instance_open(&gpu->instance, params->validate, err))
        gpu->adapter = choose(gpu, params->name, err);
    if (!gpu->adapter || !create_device(gpu, err))
        gpu_close(&gpu);
    return gpu;
}

void gpu_close(Gpu **handle) {
    Gpu *gpu = *handle;
    if (!gpu)
        return;
    memo_destroy(&gpu->pipelines);
    memo_destroy(&gpu->lasting_pipelines);
    if (gpu->device) {
        gpu_buffer_destroy(gpu, &gpu->staging);
        vkDestroyQueryPool(gpu->device, gpu->timestamps, NULL);
        vkDestroyEvent(gpu->device, gpu->encoder_break, NULL);
        vkDestroyFence(gpu->device, gpu->fence, NULL);
        vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
        vkDestroyDevice(gpu->device, NULL);
    }
    instance_close(&gpu->instance);
    arena_free(&gpu->arena);
    free(gpu);
    *handle = NULL;
}

const json_t *gpu_description(const Gpu *gpu) {
    return gpu->adapter->description;
}

bool gpu_only_compiles(const Gpu *gpu) {
    return gpu->adapter->driver == VK_DRIVER_ID_MESA_RADV && system_variable("RADV_FORCE_FAMILY");
}
