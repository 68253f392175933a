/* A variant's pipelines. */
#pragma once

#include "device.h"

typedef struct {
    VkDescriptorSetLayout sets[TILESWEEP_MOST_SETS];
    uint32_t set_count;
    VkPipelineLayout layout;
    VkPipeline handle;
    bool borrowed; /* from an earlier pass */
} tilesweep_pipeline;

struct tilesweep_kernel {
    tilesweep_device device;
    const tilesweep_variant *variant;
    tilesweep_pipeline *pipelines; /* one for each pass */
};

static void tilesweep_clear(tilesweep_error *error) {
    if (error)
        error->message[0] = '\0';
}

static VkResult tilesweep_create_layout(const tilesweep_device *device,
                                        const tilesweep_dispatch *pass, tilesweep_pipeline *out) {
    const tilesweep_params *params = &device->params;
    for (uint32_t i = 0; i < pass->binding_count; i++)
        if (pass->bindings[i].set >= out->set_count)
            out->set_count = pass->bindings[i].set + 1;
    for (uint32_t set = 0; set < out->set_count; set++) {
        VkDescriptorSetLayoutBinding slots[TILESWEEP_MOST_BINDINGS];
        VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                NULL, 0, 0, slots};
        for (uint32_t i = 0; i < pass->binding_count; i++) {
            VkDescriptorSetLayoutBinding slot = {pass->bindings[i].binding, pass->bindings[i].type,
                                                 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
            if (pass->bindings[i].set == set)
                slots[info.bindingCount++] = slot;
        }
        VkResult result = device->CreateDescriptorSetLayout(params->device, &info,
                                                            params->allocator, &out->sets[set]);
        if (result != VK_SUCCESS)
            return result;
    }
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 * pass->push.count};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       NULL,
                                       0,
                                       out->set_count,
                                       out->sets,
                                       push.size ? 1U : 0U,
                                       &push};
    return device->CreatePipelineLayout(params->device, &info, params->allocator, &out->layout);
}

static VkResult tilesweep_create_pipeline(const tilesweep_device *device,
                                          const tilesweep_dispatch *pass, tilesweep_pipeline *out) {
    const tilesweep_params *params = &device->params;
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                     sizeof(uint32_t) * pass->spirv.count, pass->spirv.words};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT pinned = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT, NULL,
        pass->subgroup};
    VkComputePipelineCreateInfo info;
    memset(&info, 0, sizeof info);
    info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
    info.layout = out->layout;
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.pName = pass->entry;
    if (pass->subgroup && tilesweep_pins(device, pass))
        info.stage.pNext = &pinned;
    if (pass->subgroup && (params->enabled & TILESWEEP_SIZE_CONTROL) &&
        pass->workgroup[0] % pass->subgroup == 0)
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    VkResult result =
        device->CreateShaderModule(params->device, &code, params->allocator, &info.stage.module);
    if (result != VK_SUCCESS)
        return result;
    result = device->CreateComputePipelines(params->device, params->pipeline_cache, 1, &info,
                                            params->allocator, &out->handle);
    device->DestroyShaderModule(params->device, info.stage.module, params->allocator);
    return result;
}

static bool tilesweep_borrow(tilesweep_kernel *kernel, uint32_t index) {
    const tilesweep_dispatch *pass = kernel->variant->passes[index].dispatch;
    for (uint32_t i = 0; i < index; i++) {
        const tilesweep_dispatch *other = kernel->variant->passes[i].dispatch;
        if (other && other->spirv.words == pass->spirv.words &&
            strcmp(other->entry, pass->entry) == 0 && other->subgroup == pass->subgroup &&
            other->push.count == pass->push.count) {
            kernel->pipelines[index] = kernel->pipelines[i];
            kernel->pipelines[index].borrowed = true;
            return true;
        }
    }
    return false;
}

static VkResult tilesweep_build(tilesweep_kernel *kernel, const tilesweep_params *params,
                                tilesweep_error *error) {
    VkResult result = tilesweep_open(&kernel->device, params, error);
    if (result != VK_SUCCESS)
        return result;
    const tilesweep_variant *variant = kernel->variant = tilesweep_choose(&kernel->device, error);
    if (!variant)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    tilesweep_clear(error);
    kernel->pipelines =
        (tilesweep_pipeline *)calloc(variant->pass_count + 1, sizeof *kernel->pipelines);
    if (!kernel->pipelines)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; result == VK_SUCCESS && i < variant->pass_count; i++) {
        const tilesweep_dispatch *pass = variant->passes[i].dispatch;
        if (!pass || tilesweep_borrow(kernel, i))
            continue;
        result = tilesweep_create_layout(&kernel->device, pass, &kernel->pipelines[i]);
        if (result == VK_SUCCESS)
            result = tilesweep_create_pipeline(&kernel->device, pass, &kernel->pipelines[i]);
        if (result != VK_SUCCESS)
            tilesweep_say(error, "no pipeline for pass '%s': VkResult %d", variant->passes[i].name,
                          (int)result);
    }
    return result;
}

VkResult tilesweep_create(const tilesweep_params *params, tilesweep_kernel **kernel,
                          tilesweep_error *error) {
    tilesweep_clear(error);
    *kernel = (tilesweep_kernel *)calloc(1, sizeof **kernel);
    VkResult result =
        *kernel ? tilesweep_build(*kernel, params, error) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS)
        return result;
    if (error && !error->message[0])
        tilesweep_say(error, "out of host memory");
    tilesweep_destroy(*kernel);
    *kernel = NULL;
    return result;
}

tilesweep_info tilesweep_describe(const tilesweep_kernel *kernel) {
    const tilesweep_variant *variant = kernel->variant;
    VkDeviceSize uniform = tilesweep_alignment(&kernel->device, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    VkDeviceSize storage = tilesweep_alignment(&kernel->device, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    VkDeviceSize both = uniform > storage ? uniform : storage;
    tilesweep_info info = {variant->config, variant->max_n, variant->max_tiles,
                           both > sizeof(uint32_t) ? both : sizeof(uint32_t)};
    return info;
}

void tilesweep_destroy(tilesweep_kernel *kernel) {
    if (!kernel)
        return;
    const tilesweep_device *device = &kernel->device;
    const tilesweep_params *params = &device->params;
    for (uint32_t i = 0; kernel->pipelines && i < kernel->variant->pass_count; i++) {
        const tilesweep_pipeline *pipeline = &kernel->pipelines[i];
        if (pipeline->borrowed)
            continue;
        device->DestroyPipeline(params->device, pipeline->handle, params->allocator);
        device->DestroyPipelineLayout(params->device, pipeline->layout, params->allocator);
        for (uint32_t set = 0; set < pipeline->set_count; set++)
            device->DestroyDescriptorSetLayout(params->device, pipeline->sets[set],
                                               params->allocator);
    }
    free(kernel->pipelines);
    free(kernel);
}
