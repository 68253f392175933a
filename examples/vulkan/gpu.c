#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST = 16, ALIGNMENT = 256 };

void gpu_check(VkResult result, const char *what) {
    if (result >= VK_SUCCESS)
        return;
    fprintf(stderr, "%s: VkResult %d\n", what, result);
    exit(EXIT_FAILURE);
}

static VkPhysicalDevice choose_device(VkInstance instance) {
    VkPhysicalDevice all[MOST];
    uint32_t count = MOST;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, all));
    gpu_check(count ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER, "no device");
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
            return all[i];
    }
    return all[0];
}

static uint32_t compute_family(VkPhysicalDevice device) {
    VkQueueFamilyProperties families[MOST];
    uint32_t count = MOST, index = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    while (index + 1 < count && !(families[index].queueFlags & VK_QUEUE_COMPUTE_BIT))
        index++;
    return index;
}

Gpu gpu_open(void) {
    Gpu gpu;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &gpu.instance));
    gpu.physical_device = choose_device(gpu.instance);

    /* Every Vulkan 1.3 device has these two. */
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu.physical_device, &properties);
    gpu.size_control = properties.apiVersion >= VK_API_VERSION_1_3;
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .subgroupSizeControl = VK_TRUE,
        .computeFullSubgroups = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = compute_family(gpu.physical_device),
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .pNext = gpu.size_control ? &features : NULL,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    CHECK(vkCreateDevice(gpu.physical_device, &device, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, queue.queueFamilyIndex, 0, &gpu.queue);

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = queue.queueFamilyIndex};
    CHECK(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.pool));
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = gpu.pool,
                                            .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(gpu.device, &commands, &gpu.commands));
    return gpu;
}

void gpu_close(const Gpu *gpu) {
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void gpu_begin(const Gpu *gpu) {
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkResetCommandPool(gpu->device, gpu->pool, 0));
    CHECK(vkBeginCommandBuffer(gpu->commands, &begin));
}

void gpu_barrier(const Gpu *gpu, VkPipelineStageFlags after, VkAccessFlags writes,
                 VkPipelineStageFlags before, VkAccessFlags accesses) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, writes, accesses};
    vkCmdPipelineBarrier(gpu->commands, after, before, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void gpu_finish(const Gpu *gpu) {
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &gpu->commands};
    gpu_barrier(gpu, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    CHECK(vkEndCommandBuffer(gpu->commands));
    CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(gpu->queue));
}

static uint32_t memory_type(const Gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    gpu_check(VK_ERROR_FEATURE_NOT_PRESENT, "no such memory");
    return 0;
}

Heap heap_create(const Gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage, bool host_visible) {
    Heap heap = {.size = size};
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    CHECK(vkCreateBuffer(gpu->device, &buffer, NULL, &heap.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, heap.buffer, &needs);
    VkMemoryPropertyFlags wanted =
        host_visible ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                     : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   memory_type(gpu, needs.memoryTypeBits, wanted)};
    CHECK(vkAllocateMemory(gpu->device, &memory, NULL, &heap.memory));
    CHECK(vkBindBufferMemory(gpu->device, heap.buffer, heap.memory, 0));
    void *mapped = NULL;
    if (host_visible)
        CHECK(vkMapMemory(gpu->device, heap.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    heap.mapped = mapped;
    return heap;
}

VkDescriptorBufferInfo heap_take(Heap *heap, VkDeviceSize size) {
    VkDeviceSize offset = (heap->used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    heap->used = offset + size;
    gpu_check(heap->used <= heap->size ? VK_SUCCESS : VK_ERROR_OUT_OF_POOL_MEMORY, "heap_take");
    return (VkDescriptorBufferInfo){heap->buffer, offset, size};
}

void heap_destroy(const Gpu *gpu, const Heap *heap) {
    vkDestroyBuffer(gpu->device, heap->buffer, NULL);
    vkFreeMemory(gpu->device, heap->memory, NULL);
}
