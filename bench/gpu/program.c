/* Binds a plan to buffers. */
#include "gpu/vulkan.h"

#include <stdlib.h>

static bool create_pool(Program *program, Error *err) {
    uint32_t passes = program->plan->pass_count + 1;
    VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, passes * SHADER_MOST_BINDINGS},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, passes * SHADER_MOST_BINDINGS}};
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = passes * MOST_SETS,
                                       .poolSizeCount = COUNT_OF(sizes),
                                       .pPoolSizes = sizes};
    VK_CHECK(vkCreateDescriptorPool(program->gpu->device, &info, NULL, &program->pool));
    return true;
done:
    return false;
}

static bool bind_step(Program *program, const Pass *pass, Step *step, Error *err) {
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
        VkDescriptorBufferInfo buffer = {program->buffers[range.buffer], range.offset, range.size};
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
    const Plan *plan = params->plan;
    Program *program = allocate(1, sizeof *program);
    program->gpu = gpu;
    program->plan = plan;
    program->buffers = arena_allocate(&program->arena, plan->buffer_count, sizeof(VkBuffer));
    program->steps = arena_allocate(&program->arena, plan->pass_count, sizeof *program->steps);
    for (uint32_t i = 0; i < plan->buffer_count; i++)
        program->buffers[i] = params->buffers[i]->handle;
    Memo *pipelines = params->lasting ? gpu->lasting_pipelines : gpu->pipelines;
    bool ok = create_pool(program, err);
    for (uint32_t i = 0; ok && i < plan->pass_count; i++) {
        Step *step = &program->steps[i];
        if (plan->passes[i].kind != PASS_SHADER)
            continue;
        step->pipeline = pipeline_get(gpu, pipelines, &plan->passes[i], params->robust, err);
        ok = step->pipeline && bind_step(program, &plan->passes[i], step, err);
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

json_t *program_statistics(const Program *program, uint32_t pass) {
    return pipeline_statistics(program->steps[pass].pipeline);
}
