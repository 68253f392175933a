/* The barriers between a bundle's passes. The harness times with these, and exports record them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    VkPipelineStageFlags stages;
    VkAccessFlags reads, writes;
} tilesweep_access;

static inline tilesweep_access tilesweep_transfer_access(void) {
    tilesweep_access access = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                               VK_ACCESS_TRANSFER_WRITE_BIT};
    return access;
}

/* With `fresh_uniforms`, it binds as a uniform something that the device may just have written. */
static inline tilesweep_access tilesweep_dispatch_access(bool indirect, bool fresh_uniforms) {
    tilesweep_access access = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                               VK_ACCESS_SHADER_WRITE_BIT};
    if (indirect) {
        access.stages |= VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
        access.reads |= VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
    }
    if (fresh_uniforms)
        access.reads |= VK_ACCESS_UNIFORM_READ_BIT;
    return access;
}

/* Records the narrowest barrier that orders `next` after `earlier`, which starts zeroed and then
 * includes `next`. */
static inline void tilesweep_order(PFN_vkCmdPipelineBarrier record, VkCommandBuffer commands,
                                   tilesweep_access *earlier, tilesweep_access next) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, earlier->writes,
                               next.reads | next.writes};
    if (earlier->stages)
        record(commands, earlier->stages, next.stages, 0, 1, &barrier, 0, NULL, 0, NULL);
    earlier->stages |= next.stages;
    earlier->writes |= next.writes;
}
