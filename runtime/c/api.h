/* The part of an exported header's interface that is the same for every problem. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

/* Device features. Vulkan cannot tell which were enabled, so the caller does. */
enum {
    TILESWEEP_SIZE_CONTROL = 1 << 0,  /* subgroupSizeControl and computeFullSubgroups */
    TILESWEEP_INT16 = 1 << 1,         /* shaderInt16 */
    TILESWEEP_INT64 = 1 << 2,         /* shaderInt64 */
    TILESWEEP_FLOAT64 = 1 << 3,       /* shaderFloat64 */
    TILESWEEP_STORAGE16 = 1 << 4,     /* storageBuffer16BitAccess */
    TILESWEEP_FLOAT16 = 1 << 5,       /* shaderFloat16 */
    TILESWEEP_INT8 = 1 << 6,          /* shaderInt8 */
    TILESWEEP_STORAGE8 = 1 << 7,      /* storageBuffer8BitAccess */
    TILESWEEP_INT64_ATOMICS = 1 << 8, /* shaderBufferInt64Atomics */
    TILESWEEP_MEMORY_MODEL = 1 << 9,  /* vulkanMemoryModel and vulkanMemoryModelDeviceScope */
    TILESWEEP_MAINTENANCE4 = 1 << 10  /* maintenance4 */
};

/* The first four are required. Zero is right for the rest. */
typedef struct {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance; /* made for Vulkan 1.1 or later */
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t max_n;       /* the largest count to come; 0 for the largest that was exported */
    uint32_t enabled;     /* of the features above */
    uint32_t api_version; /* the instance's; 0 for 1.1 */
    VkPipelineCache pipeline_cache;
    const VkAllocationCallbacks *allocator;
} tilesweep_params;

/* Why a call failed. A function that takes one also takes NULL. */
typedef struct {
    char message[1024];
} tilesweep_error;

typedef struct {
    const char *config;        /* the method and tunables, as tilesweep's results name them */
    uint32_t max_n, max_tiles; /* 0 where the problem has no count, or no grid */
    VkDeviceSize alignment;    /* of the offsets that tilesweep_bind takes */
} tilesweep_info;

typedef struct tilesweep_kernel tilesweep_kernel; /* pipelines */
typedef struct tilesweep_frame tilesweep_frame;   /* descriptors for one set of buffers */

/* Makes the pipelines of the first variant that is right on the device and holds `max_n`. With no
 * such variant, it returns VK_ERROR_FEATURE_NOT_PRESENT, and `error` says what each one lacks. */
VkResult tilesweep_create(const tilesweep_params *params, tilesweep_kernel **kernel,
                          tilesweep_error *error);

/* The variant that was taken. */
tilesweep_info tilesweep_describe(const tilesweep_kernel *kernel);

/* Records one run, outside a render pass, and allocates nothing. It replaces the command buffer's
 * compute pipeline, compute descriptor sets and push constants. */
void tilesweep_record(const tilesweep_frame *frame, VkCommandBuffer commands);

/* Optional. Some variants keep constants in `scratch`, and tilesweep_record writes them each time.
 * This writes them once, and it then stops: submit these commands first, and let nothing else
 * write to that scratch. */
void tilesweep_record_constants(tilesweep_frame *frame, VkCommandBuffer commands);

/* Both take NULL. The device must have finished with them, and a kernel outlives its frames. */
void tilesweep_unbind(tilesweep_frame *frame);
void tilesweep_destroy(tilesweep_kernel *kernel);
