/* Binds a kernel to the caller's buffers, and records its passes. */
#pragma once

#include "barrier.h"
#include "kernel.h"

struct tilesweep_frame {
    const tilesweep_kernel *kernel;
    VkDescriptorBufferInfo *buffers;
    VkDescriptorPool pool;
    VkDescriptorSet *sets; /* TILESWEEP_MOST_SETS for each pass */
    bool has_constants;
};

static VkDescriptorBufferInfo tilesweep_locate(const tilesweep_frame *frame,
                                               tilesweep_range range) {
    const VkDescriptorBufferInfo *whole = &frame->buffers[range.buffer];
    VkDescriptorBufferInfo part = {whole->buffer, whole->offset + range.offset, range.size};
    return part;
}

static bool tilesweep_buffers_fit(const tilesweep_kernel *kernel,
                                  const VkDescriptorBufferInfo *buffers, tilesweep_error *error) {
    const tilesweep_declared *declared = kernel->variant->buffers;
    VkDeviceSize alignment = tilesweep_describe(kernel).alignment;
    for (uint32_t i = 0; i < kernel->variant->buffer_count; i++) {
        const char *name = declared[i].name;
        unsigned long long size = declared[i].size, offset = buffers[i].offset;
        if (!size)
            continue;
        if (!buffers[i].buffer)
            return tilesweep_say(error, "no buffer is given for '%s'", name);
        if (buffers[i].range < size)
            return tilesweep_say(error, "'%s' needs %llu bytes, and its range is %llu", name, size,
                                 (unsigned long long)buffers[i].range);
        if (offset % alignment)
            return tilesweep_say(error, "'%s' starts at %llu, which is no multiple of %u", name,
                                 offset, (unsigned)alignment);
        for (uint32_t k = 0; k < i; k++)
            if (buffers[k].buffer == buffers[i].buffer && buffers[k].offset < offset + size &&
                offset < buffers[k].offset + declared[k].size &&
                !(declared[k].is_input && declared[i].is_input))
                return tilesweep_say(error, "'%s' and '%s' overlap, as only inputs may",
                                     declared[k].name, name);
    }
    return true;
}

static VkResult tilesweep_create_pool(tilesweep_frame *frame) {
    const tilesweep_kernel *kernel = frame->kernel;
    const tilesweep_params *params = &kernel->device.params;
    uint32_t bindings = 1, sets = 1;
    for (uint32_t i = 0; i < kernel->variant->pass_count; i++) {
        const tilesweep_dispatch *pass = kernel->variant->passes[i].dispatch;
        bindings += pass ? pass->binding_count : 0;
        sets += kernel->pipelines[i].set_count;
    }
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, bindings},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, bindings}};
    VkDescriptorPoolCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, sets, 2, sizes};
    return kernel->device.CreateDescriptorPool(params->device, &info, params->allocator,
                                               &frame->pool);
}

static VkResult tilesweep_bind_pass(tilesweep_frame *frame, size_t index) {
    const tilesweep_device *device = &frame->kernel->device;
    const tilesweep_pipeline *pipeline = &frame->kernel->pipelines[index];
    const tilesweep_dispatch *pass = frame->kernel->variant->passes[index].dispatch;
    if (!pipeline->set_count)
        return VK_SUCCESS;
    VkDescriptorSet *sets = &frame->sets[index * TILESWEEP_MOST_SETS];
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        frame->pool, pipeline->set_count, pipeline->sets};
    VkResult result = device->AllocateDescriptorSets(device->params.device, &info, sets);
    for (uint32_t i = 0; result == VK_SUCCESS && i < pass->binding_count; i++) {
        const tilesweep_binding *binding = &pass->bindings[i];
        VkDescriptorBufferInfo buffer = tilesweep_locate(frame, binding->range);
        VkWriteDescriptorSet write;
        memset(&write, 0, sizeof write);
        write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
        write.dstSet = sets[binding->set];
        write.dstBinding = binding->binding;
        write.descriptorCount = 1;
        write.descriptorType = binding->type;
        write.pBufferInfo = &buffer;
        device->UpdateDescriptorSets(device->params.device, 1, &write, 0, NULL);
    }
    return result;
}

static VkResult tilesweep_fill_frame(tilesweep_frame *frame, const tilesweep_kernel *kernel,
                                     const VkDescriptorBufferInfo *buffers) {
    const tilesweep_variant *variant = kernel->variant;
    frame->kernel = kernel;
    frame->buffers = (VkDescriptorBufferInfo *)calloc(variant->buffer_count, sizeof *buffers);
    frame->sets = (VkDescriptorSet *)calloc(variant->pass_count + 1,
                                            TILESWEEP_MOST_SETS * sizeof(VkDescriptorSet));
    if (!frame->buffers || !frame->sets)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    memcpy(frame->buffers, buffers, variant->buffer_count * sizeof *buffers);
    VkResult result = tilesweep_create_pool(frame);
    for (uint32_t i = 0; result == VK_SUCCESS && i < variant->pass_count; i++)
        result = tilesweep_bind_pass(frame, i);
    return result;
}

/* `buffers` is in the order of the variant's own. */
static VkResult tilesweep_bind_list(const tilesweep_kernel *kernel,
                                    const VkDescriptorBufferInfo *buffers, tilesweep_frame **frame,
                                    tilesweep_error *error) {
    tilesweep_clear(error);
    *frame = NULL;
    if (!tilesweep_buffers_fit(kernel, buffers, error))
        return VK_ERROR_INITIALIZATION_FAILED;
    *frame = (tilesweep_frame *)calloc(1, sizeof **frame);
    VkResult result =
        *frame ? tilesweep_fill_frame(*frame, kernel, buffers) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS)
        return result;
    tilesweep_say(error, "cannot make the descriptors: VkResult %d", (int)result);
    tilesweep_unbind(*frame);
    *frame = NULL;
    return result;
}

void tilesweep_unbind(tilesweep_frame *frame) {
    if (!frame)
        return;
    const tilesweep_device *device = &frame->kernel->device;
    device->DestroyDescriptorPool(device->params.device, frame->pool, device->params.allocator);
    free(frame->buffers);
    free(frame->sets);
    free(frame);
}

static tilesweep_access tilesweep_any_access(void) {
    tilesweep_access any = tilesweep_dispatch_access(true, true);
    tilesweep_access transfer = tilesweep_transfer_access();
    any.stages |= transfer.stages;
    any.reads |= transfer.reads;
    any.writes |= transfer.writes;
    return any;
}

/* Transfers between these two are ordered after all earlier passes, and before all later ones. */
static void tilesweep_begin_transfers(const tilesweep_frame *frame, VkCommandBuffer commands) {
    tilesweep_access earlier = tilesweep_any_access();
    tilesweep_order(frame->kernel->device.CmdPipelineBarrier, commands, &earlier,
                    tilesweep_transfer_access());
}

static void tilesweep_end_transfers(const tilesweep_frame *frame, VkCommandBuffer commands) {
    tilesweep_access earlier = tilesweep_transfer_access();
    tilesweep_order(frame->kernel->device.CmdPipelineBarrier, commands, &earlier,
                    tilesweep_any_access());
}

static void tilesweep_write_constants(const tilesweep_frame *frame, VkCommandBuffer commands) {
    const tilesweep_variant *variant = frame->kernel->variant;
    if (!variant->constant_count)
        return;
    tilesweep_begin_transfers(frame, commands);
    for (uint32_t i = 0; i < variant->constant_count; i++) {
        VkDescriptorBufferInfo to = tilesweep_locate(frame, variant->constants[i].to);
        frame->kernel->device.CmdUpdateBuffer(commands, to.buffer, to.offset, to.range,
                                              variant->constants[i].words);
    }
    tilesweep_end_transfers(frame, commands);
}

void tilesweep_record_constants(tilesweep_frame *frame, VkCommandBuffer commands) {
    tilesweep_write_constants(frame, commands);
    frame->has_constants = true;
}

static void tilesweep_record_dispatch(const tilesweep_frame *frame, VkCommandBuffer commands,
                                      size_t index) {
    const tilesweep_device *device = &frame->kernel->device;
    const tilesweep_pipeline *pipeline = &frame->kernel->pipelines[index];
    const tilesweep_dispatch *pass = frame->kernel->variant->passes[index].dispatch;
    device->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    if (pipeline->set_count)
        device->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                                      pipeline->set_count,
                                      &frame->sets[index * TILESWEEP_MOST_SETS], 0, NULL);
    if (pass->push.count)
        device->CmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 4 * pass->push.count, pass->push.words);
    VkDescriptorBufferInfo indirect = tilesweep_locate(frame, pass->indirect);
    if (indirect.range)
        device->CmdDispatchIndirect(commands, indirect.buffer, indirect.offset);
    else
        device->CmdDispatch(commands, pass->groups[0], pass->groups[1], pass->groups[2]);
}

static void tilesweep_record_transfer(const tilesweep_frame *frame, VkCommandBuffer commands,
                                      const tilesweep_pass *pass) {
    const tilesweep_device *device = &frame->kernel->device;
    VkDescriptorBufferInfo from = tilesweep_locate(frame, pass->from);
    VkDescriptorBufferInfo to = tilesweep_locate(frame, pass->to);
    VkBufferCopy region = {from.offset, to.offset, to.range};
    if (from.range)
        device->CmdCopyBuffer(commands, from.buffer, to.buffer, 1, &region);
    else
        device->CmdFillBuffer(commands, to.buffer, to.offset, to.range, pass->value);
}

void tilesweep_record(const tilesweep_frame *frame, VkCommandBuffer commands) {
    const tilesweep_variant *variant = frame->kernel->variant;
    tilesweep_access earlier = {0, 0, 0};
    if (!frame->has_constants)
        tilesweep_write_constants(frame, commands);
    for (uint32_t i = 0; i < variant->pass_count; i++) {
        const tilesweep_dispatch *pass = variant->passes[i].dispatch;
        tilesweep_order(frame->kernel->device.CmdPipelineBarrier, commands, &earlier,
                        pass ? tilesweep_dispatch_access(pass->indirect.size, pass->fresh_uniforms)
                             : tilesweep_transfer_access());
        if (pass)
            tilesweep_record_dispatch(frame, commands, i);
        else
            tilesweep_record_transfer(frame, commands, &variant->passes[i]);
    }
}
