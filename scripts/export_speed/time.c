/* time SAMPLES FILE...: times a header that was exported as `it`. Each buffer but the scratch has a
 * file, in the header's order. Those that exist are read first, and the others written last. */
#define IT_IMPLEMENTATION
#include "gpu.h"
#include "it.h"

enum { BUFFERS = sizeof(it_buffer_sizes) / sizeof(VkDeviceSize), MOST_SAMPLES = 1024, BATCHES = 5 };

static void require(bool ok, const char *message) {
    if (ok)
        return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void copy(const Gpu *gpu, VkDescriptorBufferInfo from, VkDescriptorBufferInfo to) {
    gpu_begin(gpu);
    gpu_barrier(gpu, IT_STAGES, IT_WRITES, IT_STAGES, IT_READS | IT_WRITES);
    VkBufferCopy region = {from.offset, to.offset, to.range};
    vkCmdCopyBuffer(gpu->commands, from.buffer, to.buffer, 1, &region);
    gpu_finish(gpu);
}

/* False if the file cannot be opened. */
static bool transfer(const Gpu *gpu, const char *path, VkDescriptorBufferInfo buffer, bool upload) {
    FILE *file = fopen(path, upload ? "rb" : "wb");
    if (!file)
        return false;
    Heap staging = heap_create(gpu, buffer.range, IT_BUFFER_USAGE, true);
    if (upload) {
        require(fread(staging.mapped, buffer.range, 1, file), path);
        copy(gpu, heap_take(&staging, buffer.range), buffer);
    } else {
        copy(gpu, buffer, heap_take(&staging, buffer.range));
        require(fwrite(staging.mapped, buffer.range, 1, file), path);
    }
    heap_destroy(gpu, &staging);
    require(!fclose(file), path);
    return true;
}

static int ascending(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t median_ticks(const Gpu *gpu, VkQueryPool pool, it_frame *frame, uint32_t samples) {
    gpu_begin(gpu);
    vkCmdResetQueryPool(gpu->commands, pool, 0, 2 * samples);
    it_record_constants(frame, gpu->commands);
    for (uint32_t i = 0; i < samples; i++) {
        gpu_barrier(gpu, IT_STAGES, IT_WRITES, IT_STAGES, IT_READS | IT_WRITES);
        vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * i);
        it_record(frame, gpu->commands);
        vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * i + 1);
    }
    gpu_finish(gpu);
    uint64_t ticks[2 * MOST_SAMPLES];
    CHECK(vkGetQueryPoolResults(gpu->device, pool, 0, 2 * samples, sizeof ticks, ticks,
                                sizeof *ticks, VK_QUERY_RESULT_64_BIT));
    for (size_t i = 0; i < samples; i++)
        ticks[i] = ticks[2 * i + 1] - ticks[2 * i];
    qsort(ticks, samples, sizeof *ticks, ascending);
    return ticks[samples / 2];
}

int main(int argc, char **argv) {
    uint32_t samples = argc == BUFFERS + 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    require(samples && samples <= MOST_SAMPLES, "usage: time SAMPLES FILE...");
    char **files = argv + 2;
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
    bool is_output[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        Heap heap = heap_create(&gpu, sizes.each[i] ? sizes.each[i] : 4, IT_BUFFER_USAGE, false);
        buffers.each[i] = heap_take(&heap, sizes.each[i]);
        is_output[i] = files[i] && !transfer(&gpu, files[i], buffers.each[i], true);
    }
    it_frame *frame;
    require(it_bind(kernel, &buffers.named, &frame, &error) == VK_SUCCESS, error.message);

    VkQueryPool pool;
    VkQueryPoolCreateInfo timestamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2 * samples};
    CHECK(vkCreateQueryPool(gpu.device, &timestamps, NULL, &pool));
    uint64_t medians[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        medians[i] = median_ticks(&gpu, pool, frame, samples);
    for (int i = 0; i < BUFFERS; i++)
        require(!is_output[i] || transfer(&gpu, files[i], buffers.each[i], false), files[i]);
    qsort(medians, BATCHES, sizeof *medians, ascending);
    uint64_t median = medians[BATCHES / 2];
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu.physical_device, &properties);
    printf("%s\n%.3f\n", it_describe(kernel).config,
           (double)median * properties.limits.timestampPeriod / 1e3);
    return EXIT_SUCCESS;
}
