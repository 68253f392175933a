/* Drives any header that was exported as `it`: drive FRAMES MAX_N, in a folder that holds
 * FRAME.block (an it_block) and FRAME-BUFFER.in. It writes FRAME-BUFFER.out.
 *
 * Two frames are in flight, in parts of one buffer. The first fills its block from the host, and
 * the second by commands. */
#define IT_IMPLEMENTATION
#include "gpu.h"
#include "it.h"

enum { BUFFERS = sizeof(it_buffer_sizes) / sizeof(VkDeviceSize), SLOTS = 2 };

typedef struct {
    VkDescriptorBufferInfo buffers[BUFFERS], count;
    it_frame *frame;
} Slot;

static it_error error;

static void require(bool ok) {
    if (ok)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(3);
}

/* A file that is not there leaves the bytes as they are. */
static void transfer(const char *name, void *bytes, size_t size, bool writes) {
    FILE *file = fopen(name, writes ? "wb" : "rb");
    if (!file)
        return;
    if (writes)
        require(fwrite(bytes, 1, size, file) == size);
    else
        require(fread(bytes, 1, size, file) <= size);
    fclose(file);
}

static void transfer_buffers(const Heap *heap, const Slot *slot, int frame, bool writes) {
    for (int i = 0; i < BUFFERS - 1; i++) {
        char name[64];
        snprintf(name, sizeof name, "%d-%d.%s", frame, i, writes ? "out" : "in");
        transfer(name, heap->mapped + slot->buffers[i].offset, slot->buffers[i].range, writes);
    }
}

static void record(const Gpu *gpu, const Heap *heap, const it_kernel *kernel, const Slot *slot,
                   int frame) {
    transfer_buffers(heap, slot, frame, false);
#ifdef NO_BLOCK
    (void)kernel;
#else
    char name[64];
    it_block block = {.n = 0};
    snprintf(name, sizeof name, "%d.block", frame);
    transfer(name, &block, sizeof block, false);
    if (frame % SLOTS == 0) {
        require(it_pack_block(kernel, &block, heap->mapped + slot->buffers[0].offset, &error));
    } else {
#ifdef FIXED
        require(it_record_block(slot->frame, gpu->commands, &block, &error));
#else
        memcpy(heap->mapped + slot->count.offset, &block.n, sizeof block.n);
        block.n = 0;
        require(it_record_block(slot->frame, gpu->commands, &block, &error));
        it_record_count(slot->frame, gpu->commands, slot->count.buffer, slot->count.offset);
#endif
    }
#endif
    if (frame == 1)
        it_record_constants(slot->frame, gpu->commands);
    it_record(slot->frame, gpu->commands);
}

static void bind(Heap *heap, const it_kernel *kernel, Slot *slot) {
    VkDeviceSize sizes[BUFFERS];
    it_buffer_sizes named = it_sizes(kernel);
    memcpy(sizes, &named, sizeof sizes);
    slot->count = heap_take(heap, sizeof(uint32_t));
    for (int i = 0; i < BUFFERS; i++)
        slot->buffers[i] = heap_take(heap, sizes[i]);
    it_buffers buffers;
    memcpy(&buffers, slot->buffers, sizeof buffers);
    /* BAD may name a mistake to make with the block's buffer. */
    const char *bad = getenv("BAD");
    VkDescriptorBufferInfo *first = (VkDescriptorBufferInfo *)&buffers;
    first->range -= bad && strcmp(bad, "range") == 0;
    first->offset += bad && strcmp(bad, "offset") == 0;
    if (bad && strcmp(bad, "overlap") == 0)
        *first = first[BUFFERS - 2];
    require(it_bind(kernel, &buffers, &slot->frame, &error) == VK_SUCCESS);
}

int main(int argc, char **argv) {
    require(argc == 3);
    int frames = (int)strtol(argv[1], NULL, 10);
    Gpu gpu = gpu_open();
    it_params params = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                        .instance = gpu.instance,
                        .physical_device = gpu.physical_device,
                        .device = gpu.device,
                        .max_n = (uint32_t)strtol(argv[2], NULL, 10),
                        .enabled = gpu.size_control ? IT_SIZE_CONTROL : 0};
    it_kernel *kernel;
    require(it_create(&params, &kernel, &error) == VK_SUCCESS);
    printf("%s\nsubgroups %u\n", it_describe(kernel).config, kernel->variant->subgroup_operations);

    Heap heap = heap_create(&gpu, 32 << 20, IT_BUFFER_USAGE, true);
    memset(heap.mapped, 0xa5, heap.size);
    Slot slots[SLOTS];
    for (int i = 0; i < SLOTS; i++)
        bind(&heap, kernel, &slots[i]);
    for (int first = 0; first < frames; first += SLOTS) {
        gpu_begin(&gpu);
        for (int i = 0; i < SLOTS; i++)
            record(&gpu, &heap, kernel, &slots[i], first + i);
        gpu_finish(&gpu);
        for (int i = 0; i < SLOTS; i++)
            transfer_buffers(&heap, &slots[i], first + i, true);
    }
    for (int i = 0; i < SLOTS; i++)
        it_unbind(slots[i].frame);
    it_destroy(kernel);
    heap_destroy(&gpu, &heap);
    gpu_close(&gpu);
    return 0;
}
