/* Runs a plan on the device. */
#include "measure/runner.h"

#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

/* As group counts, POISON would be a dispatch that never ends. */
#define INDIRECT_POISON 3

typedef struct {
    Runner base;
    Rig *rig;
    const Bundle *bundle;
    Program *real, *decoy, *timed;
    Program *loaded; /* `real` or `decoy` */
    uint64_t strides[BUNDLE_MOST_BUFFERS];
    uint32_t placements, last_placement; /* the last is where the latest run left its output */
    bool replicated;
    Arena arena;
    void *received[SCENE_MOST_BUFFERS]; /* where outputs on the host are copied to */
} PlanRunner;

static PlanRunner *self_of(Runner *runner) {
    return (PlanRunner *)runner;
}

static bool poison(Runner *runner, Error *err) {
    PlanRunner *self = self_of(runner);
    GpuFill fills[BUNDLE_MOST_BUFFERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->bundle->buffer_count; i++) {
        const BundleBuffer *buffer = &self->bundle->buffers[i];
        if (buffer->role == ROLE_OUTPUT || buffer->role == ROLE_SCRATCH)
            fills[count++] = (GpuFill){self->rig->buffers[i], buffer->bytes,
                                       buffer->indirect ? INDIRECT_POISON : POISON};
    }
    return gpu_fill(self->rig->gpu, fills, count, err);
}

static bool load(Runner *runner, const Scene *input, uint32_t frame, Error *err) {
    PlanRunner *self = self_of(runner);
    Rig *rig = self->rig;
    for (uint32_t i = 0; i < input->buffer_count; i++)
        if (input->buffers[i].per_frame &&
            !gpu_write(rig->gpu, input->is_decoy ? rig->decoys[i] : rig->buffers[i],
                       scene_data(input, i, frame), input->buffers[i].bytes, err))
            return false;
    self->loaded = input->is_decoy ? self->decoy : self->real;
    return true;
}

static bool run(Runner *runner, Error *err) {
    PlanRunner *self = self_of(runner);
    self->last_placement = 0;
    return program_run(self->loaded, err);
}

static bool read_output(Runner *runner, uint32_t buffer, void *into, Error *err) {
    const PlanRunner *self = self_of(runner);
    return gpu_read(self->rig->gpu, self->rig->buffers[buffer],
                    self->last_placement * self->strides[buffer], into,
                    runner->scene->buffers[buffer].bytes, err);
}

static bool intact(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err) {
    Rig *rig = self_of(runner)->rig;
    return gpu_compare(rig->gpu, rig->buffers[buffer], scene_data(runner->scene, buffer, frame),
                       runner->scene->buffers[buffer].bytes, same, err);
}

static bool sample_on_device(Runner *runner, Batch batch, double *us, Error *err) {
    PlanRunner *self = self_of(runner);
    const Scene *scene = runner->scene;
    Frames frames = {.count = scene->frames, .first = batch.first};
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].per_frame) {
            frames.buffer = self->rig->buffers[i];
            frames.content = scene->buffers[i].data;
            frames.bytes = scene->buffers[i].bytes;
        }
    /* Every placement starts as the proved run left it. */
    if (!self->replicated && !program_replicate(self->timed, err))
        return false;
    self->replicated = true;
    uint32_t step = batch.cold; /* moving on would cool a hot sample's tables */
    self->last_placement = (batch.first + (batch.count - 1) * step) % self->placements;
    return program_time(self->timed,
                        &(TimingParams){.samples = batch.count,
                                        .per_pass = batch.per_pass,
                                        .warm_up = batch.lead_in,
                                        .first_placement = batch.first,
                                        .placement_step = step,
                                        .before = batch.cold ? self->rig->evictor.program : NULL,
                                        .frames = frames.buffer ? &frames : NULL},
                        us, NULL, err);
}

static void copy_host_buffers(PlanRunner *self, BufferRole role) {
    const Scene *scene = self->base.scene;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (!buffer->on_host || buffer->role != role)
            continue;
        void *mapped = gpu_buffer_memory(self->rig->buffers[i]);
        if (role == ROLE_INPUT)
            memcpy(mapped, buffer->data, buffer->bytes);
        else
            memcpy(self->received[i], mapped, buffer->bytes);
    }
}

/* From the program's own memory to the device, or back: what an engine waits for. */
static bool sample_on_host(Runner *runner, Batch batch, double *us, Error *err) {
    PlanRunner *self = self_of(runner);
    for (uint32_t i = 0; i < batch.count; i++) {
        if ((batch.cold && !program_run(self->rig->evictor.program, err)) ||
            !program_record(self->timed, err))
            return false;
        double start = system_now();
        copy_host_buffers(self, ROLE_INPUT);
        if (!program_submit(self->timed, err))
            return false;
        copy_host_buffers(self, ROLE_OUTPUT);
        us[i] = (system_now() - start) * 1e6;
    }
    return true;
}

static json_t *statistics(Runner *runner, uint32_t pass) {
    return program_statistics(self_of(runner)->timed, pass);
}

static void destroy(Runner *runner) {
    PlanRunner *self = self_of(runner);
    program_destroy(&self->real);
    program_destroy(&self->decoy);
    program_destroy(&self->timed);
    arena_free(&self->arena);
    free(self);
}

static bool create_programs(PlanRunner *self, Error *err) {
    Rig *rig = self->rig;
    const Scene *scene = self->base.scene;
    GpuBuffer *decoys[BUNDLE_MOST_BUFFERS];
    memcpy(decoys, rig->buffers, sizeof decoys);
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (buffer->role == ROLE_INPUT)
            decoys[i] = rig->decoys[i];
        else if (buffer->on_host &&
                 !(self->received[i] = arena_allocate_data(&self->arena, buffer->bytes, 1, err)))
            return false;
    }
    const struct {
        Program **program;
        ProgramParams params;
    } wanted[] = {{&self->real, {self->bundle, rig->buffers, .robust = true}},
                  {&self->decoy, {self->bundle, decoys, .robust = true}},
                  {&self->timed,
                   {self->bundle, rig->buffers, .robust = self->base.robust,
                    .strides = self->strides, .placements = self->placements}}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!(*wanted[i].program = program_create(rig->gpu, &wanted[i].params, err)))
            return false;
    return true;
}

Runner *runner_for_plan(Rig *rig, const Scene *scene, const Bundle *bundle, bool robust,
                        Error *err) {
    bool host_clock = scene_is_host_timed(scene);
    PlanRunner *self = allocate(1, sizeof *self);
    self->rig = rig;
    self->bundle = bundle;
    self->placements = host_clock ? 1 : rig_placements(rig);
    for (uint32_t i = 0; i < bundle->buffer_count; i++)
        self->strides[i] = rig_placement_stride(bundle->buffers[i].role, bundle->buffers[i].bytes);
    self->base = (Runner){.scene = scene,
                          .on_device = true,
                          .host_clock = host_clock,
                          .robust = robust || !gpu_can_relax(rig->gpu),
                          .scratch_bytes = bundle_bytes(bundle, ROLE_SCRATCH),
                          .pass_count = host_clock ? 0 : bundle->pass_count,
                          .poison = poison,
                          .load = load,
                          .run = run,
                          .read = read_output,
                          .intact = intact,
                          .sample = host_clock ? sample_on_host : sample_on_device,
                          .statistics = statistics,
                          .destroy = destroy};
    Runner *runner = &self->base;
    if (!rig_load(rig, scene, bundle, err) || !create_programs(self, err))
        runner_destroy(&runner);
    return runner;
}
