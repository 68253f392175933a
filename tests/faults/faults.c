/* The faults:
 *
 *   crash           vkQueueSubmit aborts
 *   freeze          vkQueueSubmit never returns
 *   hang            the fence is never signalled
 *   lost            the device is lost, and yet the wait succeeds
 *   gone            the same, and no device can be opened afterwards
 *   compiler-crash  making the pipeline aborts
 *   start-crash     asking for a device's properties aborts
 *   no-barriers     barriers are dropped, which the validation layer below notices
 *   no-memory       allocations above MOST_BYTES fail
 *   zero-ticks      timestamps are zero
 *   fast-ticks      they run far ahead of the wall clock
 *   still-ticks     they stand still from the pass on
 *   subgroup        the subgroup size is reported as twice what it is
 *   small-buffers   no allocation may pass MOST_BYTES, and the device says so
 *   narrow-model    the memory model is offered without its device scope
 *   metal           as MoltenVK on Apple's GPUs: timestamps wait until an event's command, and with
 *                   fast math on no pipeline can be made
 *   new-driver      the driver has another version
 *   gpu             the device claims to be a GPU, so methods choose the shaders that one gets */
#include "faults.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_BYTES (100U << 20)
#define IS(link, type) ((link)->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type)
#define FAST_TICKS (UINT64_C(1) << 50)

static PFN_vkVoidFunction next_properties, next_properties2, next_begin, next_label, next_submit,
    next_wait, next_status, next_results, next_allocate, next_module, next_pipelines, next_barrier,
    next_features2, next_timestamp, next_event, next_end;

static bool at_pass;     /* the commands being recorded or run hold the pass */
static bool passed_pass; /* these or earlier ones did */
static _Thread_local bool at_shader;
static VkQueryPool waiting_pool;
static uint32_t first_waiting, waiting_count;

static bool strikes(const char *fault, bool here) {
    const char *chosen = getenv("FAULT"), *flag = getenv("FAULT_FLAG");
    if (!chosen || strcmp(chosen, fault) != 0 || (getenv("FAULT_AT") && !here))
        return false;
    FILE *file = flag ? fopen(flag, "w") : NULL;
    if (file)
        fclose(file);
    return true;
}

static uint32_t part(void) {
    const char *text = getenv("FAULT_AT");
    return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static void crash(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    abort();
}

VkBool32 faults_device_is_gone(void) {
    const char *flag = getenv("FAULT_FLAG");
    return flag && access(flag, F_OK) == 0 && strikes("gone", true);
}

static void alter_properties(VkPhysicalDeviceProperties *properties) {
    if (strikes("start-crash", true))
        crash();
    properties->driverVersion += strikes("new-driver", true);
    if (strikes("gpu", true))
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void VKAPI_CALL get_properties(VkPhysicalDevice device,
                                      VkPhysicalDeviceProperties *properties) {
    ((PFN_vkGetPhysicalDeviceProperties)next_properties)(device, properties);
    alter_properties(properties);
}

static void VKAPI_CALL get_properties2(VkPhysicalDevice device,
                                       VkPhysicalDeviceProperties2 *properties) {
    ((PFN_vkGetPhysicalDeviceProperties2)next_properties2)(device, properties);
    alter_properties(&properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext)
        if (IS(link, SUBGROUP_PROPERTIES) && strikes("subgroup", true)) {
            ((VkPhysicalDeviceSubgroupProperties *)link)->subgroupSize *= 2;
        } else if (IS(link, SUBGROUP_SIZE_CONTROL_PROPERTIES) && strikes("subgroup", true)) {
            ((VkPhysicalDeviceSubgroupSizeControlProperties *)link)->minSubgroupSize *= 2;
            ((VkPhysicalDeviceSubgroupSizeControlProperties *)link)->maxSubgroupSize *= 2;
        } else if (IS(link, MAINTENANCE_3_PROPERTIES) && strikes("small-buffers", true)) {
            ((VkPhysicalDeviceMaintenance3Properties *)link)->maxMemoryAllocationSize = MOST_BYTES;
        } else if (IS(link, DRIVER_PROPERTIES) && strikes("metal", true)) {
            ((VkPhysicalDeviceDriverProperties *)link)->driverID = VK_DRIVER_ID_MOLTENVK;
        }
}

static void VKAPI_CALL get_features2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features) {
    ((PFN_vkGetPhysicalDeviceFeatures2)next_features2)(device, features);
    for (VkBaseOutStructure *link = features->pNext; link; link = link->pNext)
        if (IS(link, VULKAN_MEMORY_MODEL_FEATURES) && strikes("narrow-model", true))
            ((VkPhysicalDeviceVulkanMemoryModelFeatures *)link)->vulkanMemoryModelDeviceScope =
                VK_FALSE;
}

static void write_waiting_timestamps(VkCommandBuffer commands) {
    for (; waiting_count; waiting_count--)
        ((PFN_vkCmdWriteTimestamp)next_timestamp)(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                                  waiting_pool, first_waiting++);
}

static void VKAPI_CALL timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage,
                                 VkQueryPool pool, uint32_t query) {
    (void)stage;
    waiting_pool = pool;
    first_waiting = query - waiting_count++;
    if (!strikes("metal", true))
        write_waiting_timestamps(commands);
}

static void VKAPI_CALL reset_event(VkCommandBuffer commands, VkEvent event,
                                   VkPipelineStageFlags stages) {
    write_waiting_timestamps(commands);
    ((PFN_vkCmdResetEvent)next_event)(commands, event, stages);
}

/* Timestamps that are left until the end would all be equal, which no time can show for sure. */
static VkResult VKAPI_CALL end(VkCommandBuffer commands) {
    return waiting_count ? VK_ERROR_UNKNOWN : ((PFN_vkEndCommandBuffer)next_end)(commands);
}

static VkResult VKAPI_CALL begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    at_pass = false;
    return ((PFN_vkBeginCommandBuffer)next_begin)(commands, info);
}

static void VKAPI_CALL label(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *info) {
    char wanted[32];
    snprintf(wanted, sizeof wanted, "part %u", part());
    at_pass |= strcmp(info->pLabelName, wanted) == 0;
    passed_pass |= at_pass;
    ((PFN_vkCmdBeginDebugUtilsLabelEXT)next_label)(commands, info);
}

static void VKAPI_CALL barrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                               VkPipelineStageFlags to, VkDependencyFlags flags, uint32_t count,
                               const VkMemoryBarrier *barriers, uint32_t buffer_count,
                               const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images) {
    if (!strikes("no-barriers", at_pass))
        ((PFN_vkCmdPipelineBarrier)next_barrier)(commands, from, to, flags, count, barriers,
                                                 buffer_count, buffers, image_count, images);
}

static VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
                                  VkFence fence) {
    if (strikes("crash", at_pass))
        crash();
    while (strikes("freeze", at_pass))
        pause();
    return ((PFN_vkQueueSubmit)next_submit)(queue, count, infos, fence);
}

/* Any limit runs out at once, so that a test can keep the usual one. */
static VkResult VKAPI_CALL wait_for(VkDevice device, uint32_t count, const VkFence *fences,
                                    VkBool32 all, uint64_t limit) {
    while (limit == UINT64_MAX && strikes("hang", at_pass))
        pause();
    if (strikes("hang", at_pass))
        return VK_TIMEOUT;
    return ((PFN_vkWaitForFences)next_wait)(device, count, fences, all, limit);
}

static VkResult VKAPI_CALL status_of(VkDevice device, VkFence fence) {
    if (strikes("lost", passed_pass) || strikes("gone", passed_pass))
        return VK_ERROR_DEVICE_LOST;
    return ((PFN_vkGetFenceStatus)next_status)(device, fence);
}

static VkResult VKAPI_CALL get_results(VkDevice device, VkQueryPool pool, uint32_t first,
                                       uint32_t count, size_t size, void *data, VkDeviceSize stride,
                                       VkQueryResultFlags flags) {
    VkResult result = ((PFN_vkGetQueryPoolResults)next_results)(device, pool, first, count, size,
                                                                data, stride, flags);
    uint64_t *ticks = data;
    bool zero = strikes("zero-ticks", at_pass), fast = strikes("fast-ticks", at_pass);
    bool still = strikes("still-ticks", passed_pass);
    for (uint32_t i = 0; i < count; i++)
        ticks[i] = zero ? 0 : still ? 1 : ticks[i] + (fast ? i * FAST_TICKS : 0);
    return result;
}

static VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                    const VkAllocationCallbacks *allocator,
                                    VkDeviceMemory *memory) {
    if (info->allocationSize > MOST_BYTES && strikes("no-memory", true))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return ((PFN_vkAllocateMemory)next_allocate)(device, info, allocator, memory);
}

static VkResult VKAPI_CALL create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                                         const VkAllocationCallbacks *allocator,
                                         VkShaderModule *module) {
    at_shader = false;
    for (size_t i = 0; i < info->codeSize / sizeof *info->pCode; i++)
        at_shader |= info->pCode[i] == PART_MARK + part();
    return ((PFN_vkCreateShaderModule)next_module)(device, info, allocator, module);
}

static VkResult VKAPI_CALL create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                            const VkComputePipelineCreateInfo *infos,
                                            const VkAllocationCallbacks *allocator,
                                            VkPipeline *pipelines) {
    const char *fast_math = getenv("MVK_CONFIG_FAST_MATH_ENABLED");
    if ((!fast_math || *fast_math != '0') && strikes("metal", true))
        return VK_ERROR_UNKNOWN;
    if (strikes("compiler-crash", at_shader))
        crash();
    return ((PFN_vkCreateComputePipelines)next_pipelines)(device, cache, count, infos, allocator,
                                                          pipelines);
}

PFN_vkVoidFunction faults_intercept(const char *name, PFN_vkVoidFunction next) {
    static const struct {
        const char *name;
        PFN_vkVoidFunction own, *next;
    } HOOKS[] = {
        {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties, &next_properties},
        {"vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_properties2, &next_properties2},
        {"vkGetPhysicalDeviceFeatures2", (PFN_vkVoidFunction)get_features2, &next_features2},
        {"vkCmdWriteTimestamp", (PFN_vkVoidFunction)timestamp, &next_timestamp},
        {"vkCmdResetEvent", (PFN_vkVoidFunction)reset_event, &next_event},
        {"vkEndCommandBuffer", (PFN_vkVoidFunction)end, &next_end},
        {"vkBeginCommandBuffer", (PFN_vkVoidFunction)begin, &next_begin},
        {"vkCmdBeginDebugUtilsLabelEXT", (PFN_vkVoidFunction)label, &next_label},
        {"vkCmdPipelineBarrier", (PFN_vkVoidFunction)barrier, &next_barrier},
        {"vkQueueSubmit", (PFN_vkVoidFunction)submit, &next_submit},
        {"vkWaitForFences", (PFN_vkVoidFunction)wait_for, &next_wait},
        {"vkGetFenceStatus", (PFN_vkVoidFunction)status_of, &next_status},
        {"vkGetQueryPoolResults", (PFN_vkVoidFunction)get_results, &next_results},
        {"vkAllocateMemory", (PFN_vkVoidFunction)allocate, &next_allocate},
        {"vkCreateShaderModule", (PFN_vkVoidFunction)create_module, &next_module},
        {"vkCreateComputePipelines", (PFN_vkVoidFunction)create_pipelines, &next_pipelines},
    };
    for (size_t i = 0; next && i < sizeof HOOKS / sizeof *HOOKS; i++)
        if (strcmp(HOOKS[i].name, name) == 0) {
            *HOOKS[i].next = next;
            return HOOKS[i].own;
        }
    return next;
}
