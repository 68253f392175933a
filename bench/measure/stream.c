/* The streaming baseline. kernels/harness/stream.comp is the kernel. */
#include "measure/timing.h"

#include "base/json.h"
#include "platform/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_READS = 7, VECTOR_WORDS = 4, VECTOR_BYTES = 16, SMALLEST_STREAM = 128 };

typedef struct {
    uint32_t workgroup, loads;
} Shape;

static const Shape GPU_SHAPES[] = {{256, 2}, {256, 4}, {512, 8}};
static const Shape CPU_SHAPES[] = {{128, 8}};

/* Workgroup g reads the g-th stretch of each input. Each invocation folds what it reads with xor,
 * and writes that to its slots in the g-th stretch of the output. */
typedef struct {
    const Scene *scene;
    uint32_t workgroup, read_count;
    uint32_t end; /* the first input that is left for another pass, if any is */
    uint32_t reads[MOST_READS];
    uint64_t read_vectors[MOST_READS], loads[MOST_READS];
    uint64_t written_vectors, group_writes, groups;
    uint64_t bytes; /* of the buffers that it covers */
    const uint32_t *written;
    atomic_bool wrong;
} Layout;

/* Reads the inputs from `first` on, as many as can be bound. Only the first pass writes. */
static Layout layout_for(const Scene *scene, Shape shape, uint32_t first, const Limits *limits) {
    shape.workgroup = (uint32_t)MIN(shape.workgroup, MAX(limits->max_workgroup, 1));
    uint64_t most_reads = MIN(MOST_READS, MAX(limits->max_storage_buffers, 2) - 1);
    Layout layout = {.scene = scene, .workgroup = shape.workgroup, .end = scene->buffer_count};
    uint64_t longest = 0, written_bytes = 0;
    for (uint32_t i = first; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        uint64_t vectors = buffer->stream_bytes / VECTOR_BYTES;
        if (buffer->role == ROLE_OUTPUT) {
            written_bytes += first ? 0 : buffer->stream_bytes;
        } else if (layout.read_count == most_reads) {
            layout.end = MIN(layout.end, i);
        } else {
            layout.bytes += buffer->stream_bytes;
            layout.reads[layout.read_count] = i;
            layout.read_vectors[layout.read_count] = vectors;
            layout.read_count += vectors > 0;
            longest = MAX(longest, vectors);
        }
    }
    layout.bytes += written_bytes;
    layout.written_vectors = written_bytes / VECTOR_BYTES;
    longest = MAX(longest, layout.written_vectors);
    layout.groups = divide_up(longest, (uint64_t)shape.workgroup * shape.loads);
    if (!layout.groups)
        return layout;
    for (uint32_t r = 0; r < layout.read_count; r++)
        layout.loads[r] = divide_up(layout.read_vectors[r], layout.groups * shape.workgroup);
    /* Whole cache lines, or neighbouring groups would each write part of one. */
    enum { LINE_VECTORS = 8 };
    layout.group_writes =
        divide_up(layout.written_vectors, layout.groups * LINE_VECTORS) * LINE_VECTORS;
    return layout;
}

static json_t *job_for(const Layout *layout) {
    json_t *reads = json_array();
    for (uint32_t r = 0; r < layout->read_count; r++)
        json_array_append_new(reads, json_pack("{s:s, s:I, s:I}", "buffer",
                                               layout->scene->buffers[layout->reads[r]].name,
                                               "vectors", (json_int_t)layout->read_vectors[r],
                                               "loads", (json_int_t)layout->loads[r]));
    return json_pack("{s:o, s:i, s:I, s:I, s:I}", "reads", reads, "workgroup", layout->workgroup,
                     "groups", (json_int_t)layout->groups, "written",
                     (json_int_t)layout->written_vectors, "group_writes",
                     (json_int_t)layout->group_writes);
}

static void check_slice(void *context, Slice slice) {
    Layout *layout = context;
    for (uint64_t slot = slice.begin; slot < slice.end; slot++) {
        uint64_t group = slot / layout->group_writes,
                 lane = slot % layout->group_writes % layout->workgroup;
        uint32_t folded[VECTOR_WORDS] = {0};
        for (uint32_t r = 0; r < layout->read_count; r++)
            for (uint64_t load = 0; load < layout->loads[r]; load++) {
                uint64_t at = (group * layout->loads[r] + load) * layout->workgroup + lane;
                const uint32_t *words = layout->scene->buffers[layout->reads[r]].data;
                for (int k = 0; k < VECTOR_WORDS && at < layout->read_vectors[r]; k++)
                    folded[k] ^= words[at * VECTOR_WORDS + (uint64_t)k];
            }
        for (int k = 0; k < VECTOR_WORDS; k++)
            if (folded[k] != layout->written[slot * VECTOR_WORDS + (uint64_t)k])
                layout->wrong = true;
    }
}

static bool check_written(Runner *runner, Layout *layout, Error *err) {
    uint32_t *written = allocate_data(layout->written_vectors, VECTOR_BYTES, err);
    bool ok = written && runner->read(runner, layout->scene->buffer_count, written, err);
    layout->written = written;
    if (ok)
        parallel_for(layout->written_vectors, check_slice, layout);
    free(written);
    return ok && (!layout->wrong || FAIL(err, ERROR_FAILED, "the device computed it wrongly"));
}

/* Adds its time to `us`. */
static bool time_pass(Meter *meter, Layout *layout, const TimingRequest *request, double *us,
                      Error *err) {
    Gauge gauge = {0};
    Samples samples = {0};
    Scene still = *layout->scene; /* the kernel reads no frame's input */
    still.frames = 1;
    bool ok = gauge_create(meter, "stream", job_for(layout), layout->scene, &gauge, err);
    Runner *runner = gauge.runner;
    ok = ok && runner->load(runner, layout->scene, 0, err) && runner->run(runner, err);
    if (ok) {
        runner->scene = &still;
        ok = timing_total(meter, runner, request, &samples, err) &&
             check_written(runner, layout, err);
    }
    *us += samples.estimate.median;
    free(samples.us);
    gauge_destroy(&gauge, ok ? NULL : err);
    return ok;
}

bool timing_stream(Meter *meter, const Scene *scene, const TimingRequest *request, Stream *stream,
                   Error *err) {
    const Limits *limits = &meter->device->limits;
    const Shape *shapes = limits->cpu ? CPU_SHAPES : GPU_SHAPES;
    size_t count = limits->cpu ? COUNT_OF(CPU_SHAPES) : COUNT_OF(GPU_SHAPES);
    *stream = (Stream){0};
    for (Layout layout = {0}; layout.end < scene->buffer_count; stream->bytes += layout.bytes)
        layout = layout_for(scene, shapes[0], layout.end, limits);
    if (meter->device->ability < DEVICE_TIMES || scene_is_host_timed(scene) ||
        stream->bytes < SMALLEST_STREAM)
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        double us = 0;
        for (Layout layout = {0}; ok && layout.end < scene->buffer_count;) {
            layout = layout_for(scene, shapes[i], layout.end, limits);
            ok = !layout.groups || time_pass(meter, &layout, request, &us, err);
        }
        if (ok && (i == 0 || us < stream->us))
            stream->us = us;
    }
    return ok || FAIL_IN(err, "the streaming pass");
}

void timing_prepare_stream(const Meter *meter, const Scene *scene) {
    Device *device = meter->device;
    for (size_t i = 0; device->prepare && i < COUNT_OF(GPU_SHAPES); i++) {
        Layout layout = layout_for(scene, GPU_SHAPES[i], 0, &device->limits);
        Bundle bundle = {0};
        Error unused; /* timing will meet it again */
        if (layout.groups &&
            gauge_build(meter, "stream", job_for(&layout), scene, &bundle, &unused) &&
            device->prepare(device, &bundle, true, &unused))
            device->prepare(device, &bundle, false, &unused);
        bundle_free(&bundle);
    }
}
