/* Stands in for your engine: a headless device, memory, and one command buffer. Nothing here is
 * particular to tilesweep. Any failure ends the program. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define CHECK(call) gpu_check(call, #call)

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    bool size_control; /* subgroupSizeControl and computeFullSubgroups are enabled */
} Gpu;

/* One buffer, handed out in parts. */
typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    char *mapped; /* NULL unless it is visible to the host */
    VkDeviceSize size, used;
} Heap;

void gpu_check(VkResult result, const char *what);

/* The first discrete GPU, or else the first device. */
Gpu gpu_open(void);
void gpu_close(const Gpu *gpu);

void gpu_begin(const Gpu *gpu);
void gpu_barrier(const Gpu *gpu, VkPipelineStageFlags after, VkAccessFlags writes,
                 VkPipelineStageFlags before, VkAccessFlags accesses);
/* Submits, and waits until the host can read what was written. */
void gpu_finish(const Gpu *gpu);

Heap heap_create(const Gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage, bool host_visible);
VkDescriptorBufferInfo heap_take(Heap *heap, VkDeviceSize size);
void heap_destroy(const Gpu *gpu, const Heap *heap);
