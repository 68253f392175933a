/* Times a header that was exported as `it`, on the inputs whose files are named, in its order. */
#define IT_IMPLEMENTATION
#include "gpu.h"
#include "it.h"

enum { BUFFERS = sizeof(it_buffer_sizes) / sizeof(VkDeviceSize), SAMPLES = 201, BATCHES = 5 };

static void require(bool ok, const char *message) {
    if (ok)
        return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void upload(const Gpu *gpu, const char *path, VkDescriptorBufferInfo to) {
    Heap staging = heap_create(gpu, to.range, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, true);
    FILE *file = fopen(path, "rb");
    require(file && fread(staging.mapped, 1, to.range, file) == to.range, path);
    fclose(file);
    gpu_begin(gpu);
    VkBufferCopy region = {0, to.offset, to.range};
    vkCmdCopyBuffer(gpu->commands, staging.buffer, to.buffer, 1, &region);
    gpu_finish(gpu);
    heap_destroy(gpu, &staging);
}

static int ascending(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t median_ticks(const Gpu *gpu, VkQueryPool pool, it_frame *frame) {
    gpu_begin(gpu);
    vkCmdResetQueryPool(gpu->commands, pool, 0, 2 * SAMPLES);
    it_record_constants(frame, gpu->commands);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        gpu_barrier(gpu, IT_STAGES, IT_WRITES, IT_STAGES, IT_READS | IT_WRITES);
        vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * i);
        it_record(frame, gpu->commands);
        vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * i + 1);
    }
    gpu_finish(gpu);
    uint64_t ticks[2 * SAMPLES];
    CHECK(vkGetQueryPoolResults(gpu->device, pool, 0, 2 * SAMPLES, sizeof ticks, ticks,
                                sizeof *ticks, VK_QUERY_RESULT_64_BIT));
    for (size_t i = 0; i < SAMPLES; i++)
        ticks[i] = ticks[2 * i + 1] - ticks[2 * i];
    qsort(ticks, SAMPLES, sizeof *ticks, ascending);
    return ticks[SAMPLES / 2];
}

int main(int argc, char **argv) {
    Gpu gpu = gpu_open();
    it_params params = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                        .instance = gpu.instance,
                        .physical_device = gpu.physical_device,
                        .device = gpu.device,
                        .enabled = gpu.size_control ? IT_SIZE_CONTROL : 0};
    it_kernel *kernel;
    it_error error;
    require(it_create(&params, &kernel, &error) == VK_SUCCESS, error.message);

    union {
        it_buffer_sizes named;
        VkDeviceSize each[BUFFERS];
    } sizes = {it_sizes(kernel)};
    union {
        it_buffers named;
        VkDescriptorBufferInfo each[BUFFERS];
    } buffers;
    for (int i = 0; i < BUFFERS; i++) {
        Heap heap = heap_create(&gpu, sizes.each[i] ? sizes.each[i] : 4, IT_BUFFER_USAGE, false);
        buffers.each[i] = heap_take(&heap, sizes.each[i]);
        if (i + 1 < argc)
            upload(&gpu, argv[i + 1], buffers.each[i]);
    }
    it_frame *frame;
    require(it_bind(kernel, &buffers.named, &frame, &error) == VK_SUCCESS, error.message);

    VkQueryPool pool;
    VkQueryPoolCreateInfo timestamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2 * SAMPLES};
    CHECK(vkCreateQueryPool(gpu.device, &timestamps, NULL, &pool));
    uint64_t medians[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        medians[i] = median_ticks(&gpu, pool, frame);
    qsort(medians, BATCHES, sizeof *medians, ascending);
    uint64_t median = medians[BATCHES / 2];
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu.physical_device, &properties);
    printf("%s\n%.3f\n", it_describe(kernel).config,
           (double)median * properties.limits.timestampPeriod / 1e3);
    return EXIT_SUCCESS;
}
