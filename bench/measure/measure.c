#include "measure/measure.h"

#include "platform/file.h"
#include "platform/process.h"
#include "platform/system.h"

#include <math.h>

/* A sample cannot be split between submissions, and a desktop's watchdog fires at about 2 s. */
#define LONGEST_GPU_RUN_S 0.8
#define PAUSE_STEP_S 0.5

static bool dump_buffers(const Scene *scene, const Output *output, const char *folder, Error *err) {
    Arena arena = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->buffer_count; i++) {
        const SceneBuffer *buffer = &scene->buffers[i];
        const void *content =
            buffer->role == ROLE_INPUT ? scene_data(scene, i, output->frame) : output->buffers[i];
        ok = file_replace(arena_format(&arena, "%s/%s.bin", folder, buffer->name), content,
                          buffer->bytes, err);
    }
    arena_free(&arena);
    return ok;
}

static bool prove(Runner *runner, const MeasureRequest *request, Output *output,
                  Measurement *measurement, Error *err) {
    /* Only a stray write could then change an input, and the comparison after timing finds that. */
    bool compares_later =
        request->reads_inputs_only && request->timed && runner->sample && !runner->robust;
    bool right = proof_run(runner, output, !compares_later, &measurement->costs, err) &&
                 (!request->repeats ||
                  proof_repeat(runner, output, request->repeats, &measurement->repeats, err));
    if (request->dump && (right || err->kind == ERROR_WRONG) &&
        !dump_buffers(output->input, output, request->dump, err))
        return false;
    return right;
}

static void idle(double seconds) {
    for (double end = system_now() + seconds; system_now() < end; process_heartbeat())
        system_sleep(MAX(MIN(end - system_now(), PAUSE_STEP_S), 0));
}

static bool time_runner(Meter *meter, Runner *runner, const MeasureRequest *request, Output *output,
                        Arena *arena, Measurement *measurement, Error *err) {
    double run_s = measurement->costs.run_s;
    if (runner->on_device && !meter->device->limits.cpu && run_s > LONGEST_GPU_RUN_S)
        return FAIL(
            err, ERROR_UNSUPPORTED,
            "right, but one run takes %.1f s, which is too near a desktop's watchdog to time",
            run_s);
    idle(request->pause_s);
    TimingRequest timing = {request->rule, request->cold, run_s};
    Samples *samples = &measurement->samples;
    bool ok = timing_total(meter, runner, &timing, samples, err);
    arena_adopt(arena, samples->us);
    if (!ok)
        return false;
    uint32_t frame = (samples->count - 1) % runner->scene->frames;
    measurement->pass_count = runner->pass_count;
    measurement->pass_us = arena_allocate(arena, runner->pass_count, sizeof(double));
    measurement->pass_us[0] = samples->estimate.median;
    /* Without robust access a stray write could reach an input, and spoil the next row. */
    measurement->timed = proof_fetch(runner, frame, output, err) &&
                         (runner->robust || proof_check_inputs(runner, frame, err)) &&
                         (runner->pass_count <= 1 ||
                          timing_passes(meter, runner, &timing, measurement->pass_us, err));
    return measurement->timed;
}

bool measure_runner(Meter *meter, Runner *runner, const MeasureRequest *request, Output *output,
                    Arena *arena, Measurement *measurement, Error *err) {
    *measurement = (Measurement){.started = true,
                                 .robust = runner->robust,
                                 .scratch_bytes = runner->scratch_bytes,
                                 .upload_us = runner->upload_us};
    bool right = prove(runner, request, output, measurement, err);
    if (runner->is_remote)
        measurement->costs.readback_s = NAN;
    return right && (!request->timed || !runner->sample ||
                     time_runner(meter, runner, request, output, arena, measurement, err));
}
