/* Compute pipelines, each built once and cached on disk by content. */
#include "device/vulkan/vulkan.h"

#include "base/hash.h"
#include "base/json.h"
#include "cache/cache.h"

#include <stdlib.h>

enum { MOST_KEPT_ON_GPU = 4096, MOST_KEPT_ON_CPU = 512, MOST_STATISTICS = 64 };

typedef struct {
    Gpu *gpu;
    const Pass *pass;
    bool robust;
    uint64_t key;
    Error *err;
} Request;

void pipeline_release(void *value) {
    Pipeline *pipeline = value;
    VkDevice device = pipeline->gpu->device;
    vkDestroyPipeline(device, pipeline->handle, NULL);
    vkDestroyPipelineLayout(device, pipeline->layout, NULL);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        vkDestroyDescriptorSetLayout(device, pipeline->sets[set], NULL);
    free(pipeline);
}

static bool create_layout(Pipeline *pipeline, const Shader *shader, Error *err) {
    VkDevice device = pipeline->gpu->device;
    for (uint32_t i = 0; i < shader->binding_count; i++)
        pipeline->set_count = MAX(pipeline->set_count, shader->bindings[i].set + 1);
    for (uint32_t set = 0; set < pipeline->set_count; set++) {
        VkDescriptorSetLayoutBinding slots[SHADER_MOST_BINDINGS];
        VkDescriptorSetLayoutCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = slots};
        for (const ShaderBinding *b = shader->bindings;
             b < shader->bindings + shader->binding_count; b++)
            if (b->set == set)
                slots[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                    b->binding, descriptor_type(b), 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        VK_CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &pipeline->sets[set]));
    }
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)shader->push_bytes};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = pipeline->set_count,
                                         .pSetLayouts = pipeline->sets,
                                         .pushConstantRangeCount = push.size > 0,
                                         .pPushConstantRanges = &push};
    VK_CHECK(vkCreatePipelineLayout(device, &layout, NULL, &pipeline->layout));
    return true;
done:
    return false;
}

static void store_cache(Arena *arena, VkDevice device, VkPipelineCache cache, uint64_t key) {
    size_t size = 0;
    if (vkGetPipelineCacheData(device, cache, &size, NULL) != VK_SUCCESS)
        return;
    void *bytes = arena_allocate(arena, size, 1);
    if (vkGetPipelineCacheData(device, cache, &size, bytes) == VK_SUCCESS)
        cache_store("pipelines", key, bytes, size);
}

static bool create_pipeline(Pipeline *pipeline, const Request *request, Error *err) {
    const Adapter *adapter = request->gpu->adapter;
    const Shader *shader = request->pass->shader;
    VkDevice device = request->gpu->device;
    VkShaderModule module = VK_NULL_HANDLE;
    VkPipelineCache cache = VK_NULL_HANDLE;
    Arena arena = {0};

    uint64_t key = hash_bytes(request->key, adapter->properties.pipelineCacheUUID, VK_UUID_SIZE);
    key = hash_word(hash_word(key, adapter->properties.deviceID), adapter->properties.vendorID);
    size_t stored_bytes = 0;
    const void *stored = cache_load(&arena, "pipelines", key, &stored_bytes);
    VkPipelineCacheCreateInfo cache_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                            .initialDataSize = stored ? stored_bytes : 0,
                                            .pInitialData = stored};
    VK_CHECK(vkCreatePipelineCache(device, &cache_info, NULL, &cache));
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = shader->bytes,
                                     .pCode = shader->words};
    VK_CHECK(vkCreateShaderModule(device, &code, NULL, &module));

    uint32_t subgroup = request->pass->subgroup;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pinned = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = subgroup};
    VkPipelineRobustnessCreateInfoEXT relaxed = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
        .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
    bool full = subgroup && adapter->size_control.computeFullSubgroups &&
                shader->workgroup[0] % subgroup == 0;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .pNext = request->robust ? NULL : &relaxed,
        .flags = adapter->statistics.pipelineExecutableInfo
                     ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
                     : 0,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = subgroup && adapter->pins_subgroups ? &pinned : NULL,
                  .flags = full ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = shader->entry},
        .layout = pipeline->layout};
    VK_CHECK(vkCreateComputePipelines(device, cache, 1, &info, NULL, &pipeline->handle));
    if (!stored)
        store_cache(&arena, device, cache, key);
done:
    vkDestroyShaderModule(device, module, NULL);
    vkDestroyPipelineCache(device, cache, NULL);
    arena_free(&arena);
    return pipeline->handle != VK_NULL_HANDLE;
}

static void *make_pipeline(void *context) {
    const Request *request = context;
    Pipeline *pipeline = allocate(1, sizeof *pipeline);
    pipeline->gpu = request->gpu;
    bool built = create_layout(pipeline, request->pass->shader, request->err) &&
                 create_pipeline(pipeline, request, request->err);
    if (validation_passed(request->err) && built)
        return pipeline;
    error_prefix(request->err, "pass '%s'", request->pass->name);
    pipeline_release(pipeline);
    return NULL;
}

bool gpu_can_relax(const Gpu *gpu) {
    return gpu->adapter->robustness.pipelineRobustness;
}

const Pipeline *pipeline_get(Gpu *gpu, Memo *memo, const Pass *pass, bool robust, Error *err) {
    robust = robust || !gpu_can_relax(gpu);
    uint64_t key = hash_word(hash_word(pass->shader->hash, pass->subgroup), robust);
    return memo_get(memo, key, make_pipeline, &(Request){gpu, pass, robust, key, err});
}

bool gpu_prepare(Gpu *gpu, const Bundle *bundle, bool robust, Error *err) {
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++)
        if (pass->kind == PASS_SHADER && !pipeline_get(gpu, gpu->pipelines, pass, robust, err))
            return false;
    return true;
}

void gpu_trim(Gpu *gpu) {
    /* A CPU driver keeps megabytes of compiler state with each. */
    bool cpu = gpu->adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    memo_trim(gpu->pipelines, cpu ? MOST_KEPT_ON_CPU : MOST_KEPT_ON_GPU);
}

json_t *gpu_statistics(Gpu *gpu, const Pass *pass, bool robust) {
    json_t *figures = json_object();
    const Pipeline *pipeline = pass->shader && gpu->adapter->statistics.pipelineExecutableInfo
                                   ? pipeline_get(gpu, gpu->pipelines, pass, robust, &(Error){0})
                                   : NULL;
    if (!pipeline)
        return figures;
    VkPipelineExecutableStatisticKHR list[MOST_STATISTICS];
    uint32_t count = MOST_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        list[i] = (VkPipelineExecutableStatisticKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    VkPipelineExecutableInfoKHR which = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline->handle};
    if (vkGetPipelineExecutableStatisticsKHR(gpu->device, &which, &count, list) < 0)
        return figures;
    for (const VkPipelineExecutableStatisticKHR *item = list; item < list + count; item++)
        if (item->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR)
            json_set_flag(figures, item->name, item->value.b32);
        else if (item->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR)
            json_set_number(figures, item->name, item->value.f64);
        else
            json_set_count(figures, item->name, item->value.u64);
    /* NVIDIA's driver gives 2^36 bytes, or a little more, for every shader. */
    if (gpu->adapter->driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY)
        json_object_del(figures, "Local Memory Size");
    return figures;
}
