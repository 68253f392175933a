/* Runs a bundle on a Vulkan device. */
#include "device/vulkan/device.h"

#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Runner base;
    VulkanDevice *device;
    GpuBuffer **buffers; /* the device's, or a gauge's own */
    const Bundle *bundle;
    Program *real, *decoy, *timed;
    Program *loaded; /* `real` or `decoy`; a gauge has only `timed` */
    Copies copies[BUNDLE_MOST_BUFFERS];
    uint32_t placements, last_placement; /* the last is where the latest run left its output */
    bool replicated;
    Arena arena;
    void **received; /* where outputs on the host are copied to */
} VulkanRunner;

static VulkanRunner *self_of(Runner *runner) {
    return (VulkanRunner *)runner;
}

static bool poison(Runner *runner, Error *err) {
    VulkanRunner *self = self_of(runner);
    GpuFill fills[BUNDLE_MOST_BUFFERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->bundle->buffer_count; i++) {
        const BundleBuffer *buffer = &self->bundle->buffers[i];
        if (buffer->role == ROLE_OUTPUT || buffer->role == ROLE_SCRATCH)
            fills[count++] = (GpuFill){self->buffers[i], buffer->bytes,
                                       buffer->indirect ? INDIRECT_POISON : POISON};
    }
    return gpu_fill(self->device->gpu, fills, count, err);
}

static bool load(Runner *runner, const Scene *input, uint32_t frame, Error *err) {
    VulkanRunner *self = self_of(runner);
    VulkanDevice *device = self->device;
    bool is_new = input->is_variant && input != device->variant;
    if (is_new)
        device->variant = input;
    for (uint32_t i = 0; i < input->buffer_count; i++)
        if ((input->buffers[i].per_frame || (is_new && input->buffers[i].role == ROLE_INPUT)) &&
            !gpu_write(device->gpu, input->is_variant ? device->decoys[i] : device->buffers[i],
                       scene_data(input, i, frame), input->buffers[i].bytes, err))
            return false;
    self->loaded = input->is_variant ? self->decoy : self->real;
    return true;
}

static bool run(Runner *runner, Error *err) {
    VulkanRunner *self = self_of(runner);
    self->last_placement = 0;
    return program_run(self->loaded ? self->loaded : self->timed, err);
}

static bool read_output(Runner *runner, uint32_t buffer, void *into, Error *err) {
    const VulkanRunner *self = self_of(runner);
    return gpu_read(self->device->gpu, self->buffers[buffer],
                    copy_offset(self->copies[buffer], self->last_placement), into,
                    self->bundle->buffers[buffer].bytes, err);
}

static bool intact(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err) {
    VulkanDevice *device = self_of(runner)->device;
    return gpu_compare(device->gpu, device->buffers[buffer],
                       scene_data(runner->scene, buffer, frame),
                       runner->scene->buffers[buffer].bytes, same, err);
}

static bool sample_on_device(Runner *runner, Batch batch, double *us, Error *err) {
    VulkanRunner *self = self_of(runner);
    const Scene *scene = runner->scene;
    Frames frames = {.first = batch.first};
    for (uint32_t i = 0; scene && i < scene->buffer_count; i++)
        if (scene->buffers[i].per_frame) {
            frames.count = scene->frames;
            frames.buffer = self->buffers[i];
            frames.content = scene->buffers[i].data;
            frames.bytes = scene->buffers[i].bytes;
        }
    /* Every placement starts as the proved run left it. */
    if (self->placements > 1 && !self->replicated && !program_replicate(self->timed, err))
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
                                        .before = batch.cold ? self_of(batch.evictor)->timed : NULL,
                                        .frames = frames.buffer ? &frames : NULL},
                        us, batch.span, err);
}

static void copy_host_buffers(VulkanRunner *self, BufferRole role) {
    const Scene *scene = self->base.scene;
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (!buffer->on_host || buffer->role != role)
            continue;
        void *mapped = gpu_buffer_memory(self->buffers[i]);
        if (role == ROLE_INPUT)
            memcpy(mapped, buffer->data, buffer->bytes);
        else
            memcpy(self->received[i], mapped, buffer->bytes);
    }
}

/* From the program's own memory to the device, or back: what an engine waits for. */
static bool sample_on_host(Runner *runner, Batch batch, double *us, Error *err) {
    VulkanRunner *self = self_of(runner);
    for (uint32_t i = 0; i < batch.count; i++) {
        if ((batch.cold && !batch.evictor->run(batch.evictor, err)) ||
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

static void destroy(Runner *runner) {
    VulkanRunner *self = self_of(runner);
    program_destroy(&self->real);
    program_destroy(&self->decoy);
    program_destroy(&self->timed);
    for (uint32_t i = 0; !runner->scene && i < self->bundle->buffer_count; i++)
        gpu_buffer_destroy(self->device->gpu, &self->buffers[i]);
    arena_free(&self->arena);
    free(self);
}

static bool create_for_gauge(VulkanRunner *self, Error *err) {
    const Bundle *bundle = self->bundle;
    self->buffers = arena_allocate(&self->arena, bundle->buffer_count, sizeof(GpuBuffer *));
    for (uint32_t i = 0; i < bundle->buffer_count; i++)
        if (!vulkan_load_own(self->device, &bundle->buffers[i], self->copies[i], &self->buffers[i],
                             err))
            return false;
    self->timed = program_create(self->device->gpu,
                                 &(ProgramParams){bundle, self->buffers, .lasting = true}, err);
    return self->timed != NULL;
}

static bool create_for_scene(VulkanRunner *self, Error *err) {
    VulkanDevice *device = self->device;
    const Scene *scene = self->base.scene;
    if (!vulkan_load(device, scene, self->bundle, self->copies, err))
        return false;
    self->buffers = device->buffers;
    self->base.upload_us = device->upload_us;
    self->received = arena_allocate(&self->arena, scene->buffer_count, sizeof(void *));
    GpuBuffer *decoys[BUNDLE_MOST_BUFFERS];
    memcpy(decoys, device->buffers, sizeof decoys);
    for (uint32_t i = 0; i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        if (buffer->role == ROLE_INPUT)
            decoys[i] = device->decoys[i];
        else if (buffer->on_host &&
                 !(self->received[i] = arena_allocate_data(&self->arena, buffer->bytes, 1, err)))
            return false;
    }
    const struct {
        Program **program;
        ProgramParams params;
    } wanted[] = {{&self->real, {self->bundle, self->buffers, .robust = true}},
                  {&self->decoy, {self->bundle, decoys, .robust = true}},
                  {&self->timed,
                   {self->bundle, self->buffers, .robust = self->base.robust,
                    .copies = self->copies, .placements = self->placements}}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!(*wanted[i].program = program_create(device->gpu, &wanted[i].params, err)))
            return false;
    return true;
}

Runner *vulkan_runner(Device *device, const RunnerParams *params, Error *err) {
    const Bundle *bundle = params->bundle;
    bool host_clock = params->scene && scene_is_host_timed(params->scene);
    VulkanRunner *self = allocate(1, sizeof *self);
    self->device = (VulkanDevice *)device;
    self->bundle = bundle;
    self->placements = vulkan_place(self->device, params, self->copies);
    self->base = (Runner){.scene = params->scene,
                          .on_device = true,
                          .robust = params->robust || !gpu_can_relax(self->device->gpu),
                          .scratch_bytes = bundle_bytes(bundle, ROLE_SCRATCH),
                          .pass_count = host_clock ? 0 : bundle->pass_count,
                          .poison = poison,
                          .load = load,
                          .run = run,
                          .read = read_output,
                          .intact = intact,
                          .sample = host_clock ? sample_on_host : sample_on_device,
                          .destroy = destroy};
    Runner *runner = &self->base;
    if (!(params->scene ? create_for_scene : create_for_gauge)(self, err))
        runner_destroy(&runner);
    return runner;
}
