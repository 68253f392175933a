/* Chains two exports. `visible` lists the points in a viewport, in any order, and `sorter` sorts
 * that list. Only the device knows how long it is. */
#define VISIBLE_IMPLEMENTATION
#define SORTER_IMPLEMENTATION
#include "generated/sorter.h"
#include "generated/visible.h"
#include "gpu.h"

enum { SIDE = 250, POINTS = SIDE * SIDE, FRAMES = 3, HEAP_BYTES = 16 << 20 };

static void require(bool ok, const char *message) {
    if (ok)
        return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static visible_kernel *create_visible(const Gpu *gpu) {
    visible_params params = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                             .instance = gpu->instance,
                             .physical_device = gpu->physical_device,
                             .device = gpu->device,
                             .max_n = POINTS,
                             .enabled = gpu->size_control ? VISIBLE_SIZE_CONTROL : 0};
    visible_kernel *kernel;
    visible_error error;
    require(visible_create(&params, &kernel, &error) == VK_SUCCESS, error.message);
    return kernel;
}

static sorter_kernel *create_sorter(const Gpu *gpu) {
    sorter_params params = {.get_instance_proc_addr = vkGetInstanceProcAddr,
                            .instance = gpu->instance,
                            .physical_device = gpu->physical_device,
                            .device = gpu->device,
                            .max_n = POINTS,
                            .enabled = gpu->size_control ? SORTER_SIZE_CONTROL : 0};
    sorter_kernel *kernel;
    sorter_error error;
    require(sorter_create(&params, &kernel, &error) == VK_SUCCESS, error.message);
    return kernel;
}

/* Whether `list` is just the points in the viewport, ascending. */
static bool is_right(const visible_block *query, const float *points, const uint32_t *list,
                     uint32_t total) {
    const float *box = query->viewport;
    uint32_t found = 0;
    for (size_t i = 0; i < query->n; i++) {
        float x = points[2 * i], y = points[2 * i + 1];
        bool inside = x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3];
        if (inside && (found == total || list[found++] != i))
            return false;
    }
    return found == total;
}

int main(void) {
    Gpu gpu = gpu_open();
    visible_kernel *visible = create_visible(&gpu);
    sorter_kernel *sorter = create_sorter(&gpu);

    /* Mapped memory keeps this short. An engine would use device-local memory. */
    Heap heap = heap_create(&gpu, HEAP_BYTES, VISIBLE_BUFFER_USAGE | SORTER_BUFFER_USAGE, true);
    visible_buffer_sizes first = visible_sizes(visible);
    sorter_buffer_sizes second = sorter_sizes(sorter);
    visible_buffers listing = {.query = heap_take(&heap, first.query),
                               .points = heap_take(&heap, first.points),
                               .survivors = heap_take(&heap, first.survivors),
                               .total = heap_take(&heap, first.total),
                               .scratch = heap_take(&heap, first.scratch)};
    sorter_buffers sorting = {.count = heap_take(&heap, second.count),
                              .keys = listing.survivors,
                              .values = listing.survivors,
                              .sorted_keys = heap_take(&heap, second.sorted_keys),
                              .sorted_values = heap_take(&heap, second.sorted_values),
                              .scratch = heap_take(&heap, second.scratch)};
    visible_frame *list;
    sorter_frame *sort;
    visible_error error;
    sorter_error sort_error;
    require(visible_bind(visible, &listing, &list, &error) == VK_SUCCESS, error.message);
    require(sorter_bind(sorter, &sorting, &sort, &sort_error) == VK_SUCCESS, sort_error.message);

    float *points = (float *)(heap.mapped + listing.points.offset);
    for (size_t i = 0; i < POINTS; i++) {
        size_t place = i * 7919 % POINTS, column = place % SIDE, row = place / SIDE;
        points[2 * i] = (float)column;
        points[2 * i + 1] = (float)row;
    }

    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        float edge = 70.0f * (float)frame;
        visible_block query = {.viewport = {10, 10, edge, edge}, .n = POINTS / frame};
        gpu_begin(&gpu);
        require(visible_record_block(list, gpu.commands, &query, &error), error.message);
        visible_record(list, gpu.commands);
        gpu_barrier(&gpu, VISIBLE_STAGES, VISIBLE_WRITES, SORTER_STAGES, SORTER_READS);
        sorter_record_count(sort, gpu.commands, listing.total.buffer, listing.total.offset);
        sorter_record(sort, gpu.commands);
        gpu_finish(&gpu);

        uint32_t total = *(const uint32_t *)(heap.mapped + listing.total.offset);
        const uint32_t *sorted = (const uint32_t *)(heap.mapped + sorting.sorted_keys.offset);
        require(is_right(&query, points, sorted, total), "the list is wrong");
        printf("frame %u: %u of %u points are visible, and in order\n", frame, total, query.n);
    }

    sorter_unbind(sort);
    visible_unbind(list);
    sorter_destroy(sorter);
    visible_destroy(visible);
    heap_destroy(&gpu, &heap);
    gpu_close(&gpu);
    return EXIT_SUCCESS;
}
