/* Binds a bundle to buffers. */
#include "device/vulkan/vulkan.h"

#include <stdlib.h>

static bool create_pool(Program *program, Error *err) {
    uint32_t bindings = 1, sets = 1;
    for (uint32_t i = 0; i < program->bundle->pass_count; i++) {
        const Shader *shader = program->bundle->passes[i].shader;
        bindings += shader ? shader->binding_count * program->placements : 0;
        sets += shader ? MOST_SETS * program->placements : 0;
    }
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, bindings},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, bindings}};
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = sets,
                                       .poolSizeCount = COUNT_OF(sizes),
                                       .pPoolSizes = sizes};
    VK_CHECK(vkCreateDescriptorPool(program->gpu->device, &info, NULL, &program->pool));
    return true;
done:
    return false;
}

static bool bind_step(Program *program, const Pass *pass, uint32_t placement, Step *step,
                      Error *err) {
    VkDevice device = program->gpu->device;
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = program->pool,
                                        .descriptorSetCount = step->pipeline->set_count,
                                        .pSetLayouts = step->pipeline->sets};
    if (info.descriptorSetCount)
        VK_CHECK(vkAllocateDescriptorSets(device, &info, step->sets));
    for (uint32_t i = 0; i < pass->shader->binding_count; i++) {
        const ShaderBinding *wanted = &pass->shader->bindings[i];
        Range range = pass_binding(pass, wanted)->range;
        VkDescriptorBufferInfo buffer = {program->buffers[range.buffer],
                                         range_offset(program, range, placement), range.size};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = step->sets[wanted->set],
                                      .dstBinding = wanted->binding,
                                      .descriptorCount = 1,
                                      .descriptorType = descriptor_type(wanted),
                                      .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
    return true;
done:
    return false;
}

Program *program_create(Gpu *gpu, const ProgramParams *params, Error *err) {
    const Bundle *bundle = params->bundle;
    Program *program = allocate(1, sizeof *program);
    program->gpu = gpu;
    program->bundle = bundle;
    program->buffers = arena_allocate(&program->arena, bundle->buffer_count, sizeof(VkBuffer));
    program->copies = arena_allocate(&program->arena, bundle->buffer_count, sizeof(Copies));
    program->placements = MAX(params->placements, 1);
    uint32_t steps = bundle->pass_count * program->placements;
    program->steps = arena_allocate(&program->arena, steps, sizeof *program->steps);
    for (uint32_t i = 0; i < bundle->buffer_count; i++) {
        program->buffers[i] = params->buffers[i]->handle;
        program->copies[i] = params->copies ? params->copies[i] : (Copies){.count = 1};
    }
    Memo *pipelines = params->lasting ? gpu->lasting_pipelines : gpu->pipelines;
    bool ok = create_pool(program, err);
    for (uint32_t i = 0; ok && i < steps; i++) {
        const Pass *pass = &bundle->passes[i % bundle->pass_count];
        Step *step = &program->steps[i];
        if (pass->kind != PASS_SHADER)
            continue;
        step->pipeline = pipeline_get(gpu, pipelines, pass, params->robust, err);
        ok = step->pipeline && bind_step(program, pass, i / bundle->pass_count, step, err);
    }
    if (!ok)
        program_destroy(&program);
    return program;
}

void program_destroy(Program **program) {
    if (!*program)
        return;
    vkDestroyDescriptorPool((*program)->gpu->device, (*program)->pool, NULL);
    arena_free(&(*program)->arena);
    free(*program);
    *program = NULL;
}

bool program_replicate(Program *program, Error *err) {
    Gpu *gpu = program->gpu;
    if (!gpu_begin(gpu, err))
        return false;
    VkBufferCopy *regions = allocate(program->placements, sizeof *regions);
    for (uint32_t i = 0; i < program->bundle->buffer_count; i++) {
        uint32_t others = program->copies[i].count - 1;
        for (uint32_t k = 0; k < others; k++)
            regions[k] = (VkBufferCopy){.dstOffset = copy_offset(program->copies[i], k + 1),
                                        .size = program->bundle->buffers[i].bytes};
        if (others)
            vkCmdCopyBuffer(gpu->commands, program->buffers[i], program->buffers[i], others,
                            regions);
    }
    free(regions);
    return gpu_end(gpu, err) && gpu_submit(gpu, err);
}
