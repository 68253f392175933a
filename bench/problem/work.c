/* Makes a problem's buffers for one workload. */
#include "problem/problem.h"

#include "base/hash.h"
#include "platform/process.h"
#include "platform/system.h"

#include <stdlib.h>

static WorkBuffer *declare(Work *work, const char *name, BufferRole role, uint64_t bytes) {
    WorkBuffer *buffer = &work->buffers[work->buffer_count++];
    *buffer = (WorkBuffer){.name = name, .role = role, .bytes = bytes, .stream_bytes = bytes};
    return buffer;
}

WorkBuffer *work_input(Work *work, const char *name, uint64_t count, size_t size) {
    return declare(work, name, ROLE_INPUT, MAX(count, 1) * size);
}

WorkBuffer *work_output(Work *work, const char *name, uint64_t count, size_t size) {
    return declare(work, name, ROLE_OUTPUT, MAX(count, 1) * size);
}

bool work_features(const Work *work, double class_share, Features *features, Error *err) {
    const Workload *workload = &work->workload;
    return features_read(&(FeatureQuery){.dataset = workload->dataset,
                                         .seed = workload->seed,
                                         .n = workload->n,
                                         .order = (Order)workload->order,
                                         .cols = workload->cols,
                                         .rows = workload->rows,
                                         .class_share = class_share},
                         features, err);
}

const void *work_data(const Work *work, uint32_t buffer, uint32_t frame) {
    const WorkBuffer *input = &work->buffers[buffer];
    return (const char *)input->data + (input->per_frame ? frame * input->bytes : 0);
}

uint64_t work_bytes(const Work *work, BufferRole role) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < work->buffer_count; i++)
        if (work->buffers[i].role == role)
            bytes += work->buffers[i].bytes;
    return bytes;
}

bool work_is_host_timed(const Work *work) {
    for (uint32_t i = 0; i < work->buffer_count; i++)
        if (work->buffers[i].on_host)
            return true;
    return false;
}

bool work_allocate_output(const Work *work, Arena *arena, Output *output, Error *err) {
    for (uint32_t i = 0; i < work->buffer_count; i++)
        if (work->buffers[i].role == ROLE_OUTPUT &&
            !(output->buffers[i] = arena_allocate_data(arena, work->buffers[i].bytes, 1, err)))
            return false;
    return true;
}

bool work_read_plan(const Work *work, const json_t *table, const json_t *folders, Plan *plan,
                    Error *err) {
    PlanBuffer buffers[WORK_MOST_BUFFERS];
    PlanSource source = {table, buffers, work ? work->buffer_count : 0, folders};
    for (uint32_t i = 0; i < source.buffer_count; i++)
        buffers[i] = (PlanBuffer){.name = work->buffers[i].name,
                                  .role = work->buffers[i].role,
                                  .bytes = work->buffers[i].bytes};
    return plan_read(plan, &source, err);
}

Work *work_create(const Problem *problem, const Workload *workload, Error *err) {
    Work *work = allocate(1, sizeof *work);
    *work = (Work){.problem = problem, .workload = *workload, .frames = 1, .handled = workload->n};
    work->job = arena_json(&work->arena, workload_job(workload, problem->axes));
    work->facts = arena_json(&work->arena, json_object());
    if (!problem->shape(work, err))
        work_destroy(&work);
    return work;
}

static bool fill_inputs(Work *work, Error *err) {
    for (uint32_t i = 0; i < work->buffer_count; i++) {
        WorkBuffer *buffer = &work->buffers[i];
        uint64_t bytes = buffer->bytes * (buffer->per_frame ? work->frames : 1);
        if (buffer->role == ROLE_INPUT &&
            !(buffer->data = arena_allocate_data(&work->arena, bytes, 1, err)))
            return false;
    }
    process_heartbeat();
    return work->problem->fill(work, err);
}

static Work *decoy_of(const Work *work) {
    Work *decoy = allocate(1, sizeof *decoy);
    *decoy = *work;
    decoy->arena = (Arena){0};
    decoy->is_decoy = true;
    Workload *other = &decoy->workload;
    other->dataset = dataset_generator("clustered");
    other->seed = random_at(other->seed, 0);
    other->order = ORDER_GIVEN;
    other->keys = KEYS_DATA;
    other->survival = other->survival > 0.5 ? 0.3 : 0.8;
    return decoy;
}

bool work_load(Work *work, Error *err) {
    /* Input and decoy, and two outputs; asking first beats being killed for overcommitting. */
    uint64_t need = 2 * (work_bytes(work, ROLE_INPUT) + work_bytes(work, ROLE_OUTPUT));
    if (need > system_memory_bytes())
        return FAIL(err, ERROR_UNSUPPORTED, "needs %.1f GiB of host memory, more than there is",
                    (double)need / (double)GIB);
    work->decoy = decoy_of(work);
    if (!fill_inputs(work, err) || !fill_inputs(work->decoy, err))
        return false;
    for (uint32_t i = 0; i < work->buffer_count; i++) {
        const WorkBuffer *buffer = &work->buffers[i];
        if (buffer->role == ROLE_INPUT)
            work->hash = hash_bytes(work->hash, buffer->data,
                                    buffer->bytes * (buffer->per_frame ? work->frames : 1));
    }
    process_heartbeat();
    return !work->problem->expect || work->problem->expect(work, err);
}

void work_destroy(Work **work) {
    if (!*work)
        return;
    work_destroy(&(*work)->decoy);
    arena_free(&(*work)->arena);
    free(*work);
    *work = NULL;
}
