/* Records a program's passes, with their barriers, labels and timestamps, and runs them. */
#include "device/vulkan/vulkan.h"

#include "../../../runtime/c/barrier.h"
#include "device/vulkan/ticks.h"
#include "platform/system.h"

static tilesweep_access access_of(const Bundle *bundle, const Pass *pass) {
    if (pass->kind != PASS_SHADER)
        return tilesweep_transfer_access();
    bool fresh_uniforms = false;
    for (uint32_t i = 0; i < pass->shader->binding_count; i++) {
        const ShaderBinding *wanted = &pass->shader->bindings[i];
        BufferRole role = bundle->buffers[pass_binding(pass, wanted)->range.buffer].role;
        fresh_uniforms |= wanted->uniform && (role == ROLE_SCRATCH || role == ROLE_OUTPUT);
    }
    return tilesweep_dispatch_access(pass->is_indirect, fresh_uniforms);
}

static void record_dispatch(const Program *program, uint32_t index, uint32_t placement) {
    VkCommandBuffer commands = program->gpu->commands;
    const Pass *pass = &program->bundle->passes[index];
    const Step *step = &program->steps[placement * program->bundle->pass_count + index];
    const Pipeline *pipeline = step->pipeline;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    if (pipeline->set_count)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                                pipeline->set_count, step->sets, 0, NULL);
    if (pass->shader->push_bytes)
        vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           (uint32_t)pass->shader->push_bytes, pass->push);
    if (pass->is_indirect)
        vkCmdDispatchIndirect(commands, program->buffers[pass->indirect.buffer],
                              range_offset(program, pass->indirect, placement));
    else
        vkCmdDispatch(commands, pass->groups[0], pass->groups[1], pass->groups[2]);
}

static void record_pass(const Program *program, uint32_t index, uint32_t placement) {
    const Gpu *gpu = program->gpu;
    const Pass *pass = &program->bundle->passes[index];
    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = pass->name};
    if (gpu->instance.has_labels)
        vkCmdBeginDebugUtilsLabelEXT(gpu->commands, &label);
    if (pass->kind == PASS_SHADER)
        record_dispatch(program, index, placement);
    else if (pass->kind == PASS_FILL)
        vkCmdFillBuffer(gpu->commands, program->buffers[pass->to.buffer],
                        range_offset(program, pass->to, placement), pass->to.size, pass->value);
    else
        vkCmdCopyBuffer(gpu->commands, program->buffers[pass->from.buffer],
                        program->buffers[pass->to.buffer], 1,
                        &(VkBufferCopy){range_offset(program, pass->from, placement),
                                        range_offset(program, pass->to, placement), pass->to.size});
    if (gpu->instance.has_labels)
        vkCmdEndDebugUtilsLabelEXT(gpu->commands);
}

static void record_timestamp(const Gpu *gpu, uint32_t *next) {
    vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu->timestamps,
                        (*next)++);
    /* On Apple's GPUs, MoltenVK takes a timestamp only when the Metal encoder ends, so all those
     * within one encoder would be equal. A barrier may not end it, but an event's command does. */
    if (gpu->encoder_break)
        vkCmdResetEvent(gpu->commands, gpu->encoder_break, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
}

/* With `next`, a timestamp goes between passes. */
static void record_bundle(const Program *program, uint32_t placement, uint32_t *next) {
    const Bundle *bundle = program->bundle;
    tilesweep_access earlier = {0};
    for (uint32_t i = 0; i < bundle->pass_count; i++) {
        if (i && next)
            record_timestamp(program->gpu, next);
        tilesweep_order(vkCmdPipelineBarrier, program->gpu->commands, &earlier,
                        access_of(bundle, &bundle->passes[i]));
        record_pass(program, i, placement);
    }
}

bool program_run(Program *program, Error *err) {
    for (uint32_t i = 0; i < program->bundle->pass_count; i++) {
        if (!gpu_begin(program->gpu, err))
            return false;
        record_pass(program, i, 0);
        if (!gpu_end(program->gpu, err) || !gpu_submit(program->gpu, err))
            return FAIL_IN(err, "pass '%s'", program->bundle->passes[i].name);
    }
    return true;
}

bool program_record(Program *program, Error *err) {
    if (!gpu_begin(program->gpu, err))
        return false;
    record_bundle(program, 0, NULL);
    return gpu_end(program->gpu, err);
}

bool program_submit(Program *program, Error *err) {
    return gpu_submit(program->gpu, err);
}

static void record_sample(Program *program, const TimingParams *params, uint32_t sample,
                          uint32_t *next) {
    Gpu *gpu = program->gpu;
    const Frames *frames = params->frames;
    if (params->before) {
        record_bundle(params->before, 0, NULL);
        gpu_full_barrier(gpu);
    }
    if (frames) {
        uint64_t frame = (frames->first + sample) % frames->count;
        vkCmdUpdateBuffer(gpu->commands, frames->buffer->handle, 0, frames->bytes,
                          (const char *)frames->content + frame * frames->bytes);
        gpu_full_barrier(gpu);
    }
    uint32_t placement = params->first_placement + sample * params->placement_step;
    record_timestamp(gpu, next);
    record_bundle(program, placement % program->placements, params->per_pass ? next : NULL);
    record_timestamp(gpu, next);
    gpu_full_barrier(gpu);
}

bool program_time(Program *program, const TimingParams *params, double *us, BatchSpan *span,
                  Error *err) {
    Gpu *gpu = program->gpu;
    uint32_t intervals = params->per_pass ? MAX(program->bundle->pass_count, 1) : 1, written = 0;
    uint32_t count = params->samples * (intervals + 1);
    if (count > MOST_TIMESTAMPS)
        return FAIL(err, ERROR_FAILED, "a batch needs more than %d timestamps", MOST_TIMESTAMPS);
    if (!gpu_begin(gpu, err))
        return false;
    vkCmdResetQueryPool(gpu->commands, gpu->timestamps, 0, count);
    if (params->warm_up)
        record_bundle(program, params->first_placement % program->placements, NULL);
    gpu_full_barrier(gpu);
    for (uint32_t sample = 0; sample < params->samples; sample++)
        record_sample(program, params, sample, &written);
    if (!gpu_end(gpu, err))
        return false;
    double start = system_now();
    if (!gpu_submit(gpu, err))
        return false;
    TickClock clock = {.valid_bits = gpu->adapter->timestamp_bits,
                       .period_ns = gpu->adapter->properties.limits.timestampPeriod,
                       .wall_us = (system_now() - start) * 1e6};

    uint64_t ticks[MOST_TIMESTAMPS];
    VK_CHECK(vkGetQueryPoolResults(gpu->device, gpu->timestamps, 0, count, sizeof ticks, ticks,
                                   sizeof *ticks, VK_QUERY_RESULT_64_BIT));
    for (size_t sample = 0; sample < params->samples; sample++)
        for (size_t i = 0; i < intervals; i++) {
            const uint64_t *pair = &ticks[sample * (intervals + 1) + i];
            if (!ticks_to_us(&clock, pair[0], pair[1], us++, err))
                return false;
        }
    BatchSpan whole = {.host_us = clock.wall_us};
    bool ok = ticks_to_us(&clock, ticks[0], ticks[count - 1], &whole.device_us, err);
    if (span)
        *span = whole;
    return ok;
done:
    return false;
}
