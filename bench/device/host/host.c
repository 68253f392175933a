/* The host as a device: it runs a problem's own loop on one core, and no bundle. */
#include "device/device.h"

#include "base/version.h"
#include "platform/process.h"
#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

#define EVICT_BYTES (64 * MIB)
#define CACHE_LINE 64

typedef struct {
    Runner base;
    Arena arena;
    const Scene *loaded;
    Output output;
    volatile uint8_t *evictor;
} HostRunner;

static bool poison(Runner *runner, Error *err) {
    (void)err;
    const HostRunner *self = (HostRunner *)runner;
    for (uint32_t i = 0; i < runner->scene->buffer_count; i++) {
        uint32_t *words = self->output.buffers[i];
        for (uint64_t k = 0; words && k < runner->scene->buffers[i].bytes / sizeof *words; k++)
            words[k] = POISON;
    }
    return true;
}

static bool load(Runner *runner, const Scene *input, uint32_t frame, Error *err) {
    (void)err;
    HostRunner *self = (HostRunner *)runner;
    self->loaded = input;
    self->output.frame = frame;
    return true;
}

static bool run(Runner *runner, Error *err) {
    (void)err;
    HostRunner *self = (HostRunner *)runner;
    self->loaded->problem->solve(self->loaded, &self->output);
    process_heartbeat();
    return true;
}

static bool read_output(Runner *runner, uint32_t buffer, void *into, Error *err) {
    (void)err;
    memcpy(into, ((HostRunner *)runner)->output.buffers[buffer],
           runner->scene->buffers[buffer].bytes);
    return true;
}

static bool sample(Runner *runner, Batch batch, double *us, Error *err) {
    HostRunner *self = (HostRunner *)runner;
    if (batch.cold && !self->evictor) {
        void *memory = arena_allocate_data(&self->arena, EVICT_BYTES, 1, err);
        if (!memory)
            return false;
        self->evictor = memset(memory, 1, EVICT_BYTES); /* untouched pages would all be one page */
    }
    for (uint32_t i = 0; i < batch.count; i++) {
        for (uint64_t at = 0; batch.cold && at < EVICT_BYTES; at += CACHE_LINE)
            (void)self->evictor[at];
        load(runner, runner->scene, (batch.first + i) % runner->scene->frames, err);
        double start = system_now();
        run(runner, err);
        us[i] = (system_now() - start) * 1e6;
    }
    return true;
}

static void destroy(Runner *runner) {
    arena_free(&((HostRunner *)runner)->arena);
    free(runner);
}

static Runner *create_runner(Device *device, const RunnerParams *params, Error *err) {
    (void)device;
    const Scene *scene = params->scene;
    HostRunner *self = allocate(1, sizeof *self);
    self->base = (Runner){.scene = scene,

                          .poison = poison,
                          .load = load,
                          .run = run,
                          .read = read_output,
                          .sample = sample,
                          .destroy = destroy};
    Runner *runner = &self->base;
    if (!scene_allocate_output(scene, &self->arena, &self->output, err))
        runner_destroy(&runner);
    return runner;
}

static Device *open_device(const DeviceParams *params, Error *err) {
    (void)params;
    (void)err;
    Device *device = allocate(1, sizeof *device);
    device->runner = create_runner;
    device->description =
        arena_json(&device->arena, json_pack("{s:s, s:s, s:s, s:s, s:I}", "name", "host", "type",
                                             "other", "driver", "tilesweep " TILESWEEP_VERSION,
                                             "uuid", "00000000000000000000000000000000",
                                             "memory_bytes", (json_int_t)system_memory_bytes()));
    device_set_limits(device, limits_assumed());
    return device;
}

const DeviceKind HOST_DEVICES = {.name = "host", .open = open_device};
