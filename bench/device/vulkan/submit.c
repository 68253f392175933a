/* The one command buffer: recording it, and waiting for it to run. */
#include "device/vulkan/vulkan.h"

#include "platform/process.h"

static void barrier_to(Gpu *gpu, VkPipelineStageFlags stages, VkAccessFlags access) {
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = access};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &barrier,
                         0, NULL, 0, NULL);
}

void gpu_full_barrier(Gpu *gpu) {
    barrier_to(gpu, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

bool gpu_begin(Gpu *gpu, Error *err) {
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VK_CHECK(vkResetCommandBuffer(gpu->commands, 0));
    VK_CHECK(vkBeginCommandBuffer(gpu->commands, &begin));
    gpu_full_barrier(gpu);
    return true;
done:
    return false;
}

bool gpu_end(Gpu *gpu, Error *err) {
    barrier_to(gpu, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    VK_CHECK(vkEndCommandBuffer(gpu->commands));
    VK_CHECK(vkResetFences(gpu->device, 1, &gpu->fence));
    return true;
done:
    return false;
}

bool gpu_submit(Gpu *gpu, Error *err) {
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &gpu->commands};
    VK_CHECK(vkQueueSubmit(gpu->queue, 1, &submit, gpu->fence));
    VkResult waited =
        vkWaitForFences(gpu->device, 1, &gpu->fence, VK_TRUE, (uint64_t)(gpu->timeout_s * 1e9));
    if (waited == VK_TIMEOUT)
        return FAIL(err, ERROR_LOST, "the device hung: no answer in %g s (see --timeout)",
                    gpu->timeout_s);
    if (waited != VK_SUCCESS) {
        vk_describe_failure(waited, "vkWaitForFences", __FILE__, __LINE__, err);
        err->kind = ERROR_LOST; /* whatever the reason, the commands may still be running */
        return false;
    }
    VK_CHECK(vkGetFenceStatus(gpu->device, gpu->fence)); /* a wait can succeed on a lost device */
    process_heartbeat();
    return validation_passed(err);
done:
    return false;
}
