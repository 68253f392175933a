/* Writes a frame's block, which is its first buffer. */
#pragma once

#include "frame.h"

/* `dims` is NULL where there is no grid. */
static bool tilesweep_block_fits(const tilesweep_kernel *kernel, uint32_t n, const uint32_t *dims,
                                 tilesweep_error *error) {
    const tilesweep_variant *variant = kernel->variant;
    tilesweep_clear(error);
    if (variant->fixed ? n != variant->max_n : n > variant->max_n)
        return tilesweep_say(error, "n is %u, and must be %s %u", n,
                             variant->fixed ? "exactly" : "at most", variant->max_n);
    if (!dims)
        return true;
    if (variant->fixed && memcmp(dims, variant->dims, sizeof variant->dims) != 0)
        return tilesweep_say(error, "dims is %ux%u, and must be exactly %ux%u", dims[0], dims[1],
                             variant->dims[0], variant->dims[1]);
    uint64_t tiles = (uint64_t)dims[0] * dims[1];
    return (tiles > 0 && tiles <= variant->max_tiles) ||
           tilesweep_say(error, "dims is %ux%u, and must give 1 to %u tiles", dims[0], dims[1],
                         variant->max_tiles);
}

static void tilesweep_update_block(const tilesweep_frame *frame, VkCommandBuffer commands,
                                   const void *bytes) {
    const tilesweep_kernel *kernel = frame->kernel;
    tilesweep_begin_transfers(frame, commands);
    kernel->device.CmdUpdateBuffer(commands, frame->buffers[0].buffer, frame->buffers[0].offset,
                                   kernel->variant->buffers[0].size, bytes);
    tilesweep_end_transfers(frame, commands);
}

/* Copies one word to each of `places` in the block. */
static inline void tilesweep_copy_count(const tilesweep_frame *frame, VkCommandBuffer commands,
                                        VkBuffer buffer, VkDeviceSize offset,
                                        tilesweep_words places) {
    tilesweep_begin_transfers(frame, commands);
    for (uint32_t i = 0; i < places.count; i++) {
        VkBufferCopy region = {offset, frame->buffers[0].offset + places.words[i],
                               sizeof(uint32_t)};
        frame->kernel->device.CmdCopyBuffer(commands, buffer, frame->buffers[0].buffer, 1, &region);
    }
    tilesweep_end_transfers(frame, commands);
}
