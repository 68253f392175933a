/* What the Vulkan files share. Nothing outside this folder includes this. */
#pragma once

#include "cache/memo.h"
#include "device/vulkan/gpu.h"

#define VK_ENABLE_BETA_EXTENSIONS /* for the portability subset */
#include <volk.h>

enum { MOST_SETS = 8 };

void vk_describe_failure(VkResult result, const char *call, const char *file, int line, Error *err);

/* Needs `err` and a label `done` in scope. */
#define VK_CHECK(call)                                                    \
    do {                                                                  \
        VkResult result_ = (call);                                        \
        if (result_ != VK_SUCCESS && result_ != VK_INCOMPLETE) {          \
            vk_describe_failure(result_, #call, __FILE__, __LINE__, err); \
            goto done;                                                    \
        }                                                                 \
    } while (0)

typedef struct {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    bool has_labels;
} Instance;

bool instance_open(Instance *instance, bool validate, Error *err);
void instance_close(Instance *instance);
/* Fails if the validation layer has objected to this thread's calls since it last asked. */
bool validation_passed(Error *err);

/* A physical device, and the chain of features to create a device with. It points into itself. */
typedef struct {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t family, timestamp_bits;
    const char *extensions[16];
    uint32_t extension_count;
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDevice8BitStorageFeatures storage8;
    VkPhysicalDeviceShaderFloat16Int8Features small_types;
    VkPhysicalDeviceShaderAtomicInt64Features atomics64;
    VkPhysicalDeviceVulkanMemoryModelFeatures memory_model;
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control;
    VkPhysicalDevicePipelineRobustnessFeaturesEXT robustness;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zeroing;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    VkPhysicalDevicePortabilitySubsetFeaturesKHR portability;
    VkDriverId driver;
    uint64_t largest_buffer;
    bool pins_subgroups;
    json_t *description;
} Adapter;

/* From `arena`. Finding none is ERROR_NO_DEVICE. */
Adapter *adapters_find(Arena *arena, const Instance *instance, uint32_t *count, Error *err);

struct GpuBuffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint64_t capacity;
    void *mapped;
};

struct Gpu {
    Arena arena;
    Instance instance;
    const Adapter *adapter;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    VkQueryPool timestamps;
    VkEvent encoder_break; /* only on MoltenVK */
    GpuBuffer *staging;
    Memo *pipelines, *lasting_pipelines;
    double timeout_s;
};

/* Starts recording `commands`; gpu_end finishes, and gpu_submit runs them and waits. Full barriers
 * open and close every recording. */
bool gpu_begin(Gpu *gpu, Error *err);
bool gpu_end(Gpu *gpu, Error *err);
bool gpu_submit(Gpu *gpu, Error *err);
void gpu_full_barrier(Gpu *gpu);

typedef struct {
    Gpu *gpu;
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout sets[MOST_SETS];
    uint32_t set_count;
} Pipeline;

/* `memo` owns the pipeline. Thread-safe. */
const Pipeline *pipeline_get(Gpu *gpu, Memo *memo, const Pass *pass, bool robust, Error *err);
void pipeline_release(void *value);

static inline VkDescriptorType descriptor_type(const ShaderBinding *binding) {
    return binding->uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

typedef struct {
    const Pipeline *pipeline;
    VkDescriptorSet sets[MOST_SETS];
} Step;

struct Program {
    Arena arena;
    Gpu *gpu;
    const Bundle *bundle;
    VkBuffer *buffers;
    VkDescriptorPool pool;
    Step *steps; /* each pass's, for one placement after another */
    Copies *copies;
    uint32_t placements;
};

static inline VkDeviceSize range_offset(const Program *program, Range range, uint32_t placement) {
    return range.offset + copy_offset(program->copies[range.buffer], placement);
}
