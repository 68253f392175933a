#include "measure/meter.h"

#include "base/json.h"
#include "platform/system.h"
#include "script/script.h"

#include <stdlib.h>

Meter *meter_open(const DeviceParams *params, Error *err) {
    Meter *meter = allocate(1, sizeof *meter);
    const char *home = system_home(&meter->arena, err);
    meter->device = home ? device_kind(params->name)->open(params, err) : NULL;
    if (!meter->device) {
        meter_close(&meter);
        return NULL;
    }

    LIST_ADD(&meter->arena, meter->folders,
             arena_format(&meter->arena, "%s/kernels/harness", home));
    LIST_ADD(&meter->arena, meter->folders, arena_format(&meter->arena, "%s/kernels/common", home));

    meter->compiler = compiler_create();
    return meter;
}

void meter_close(Meter **handle) {
    Meter *meter = *handle;
    if (!meter)
        return;
    gauge_destroy(&meter->evictor, NULL);
    gauge_destroy(&meter->canary, NULL);
    device_close(&meter->device);
    compiler_destroy(&meter->compiler);
    arena_free(&meter->arena);
    free(meter);
    *handle = NULL;
}

bool gauge_build(const Meter *meter, const char *function, json_t *argument, const Scene *scene,
                 Bundle *bundle, Error *err) {
    const Device *device = meter->device;
    Arena *arena = &bundle->arena;
    ScriptCall call = {.path = arena_format(arena, "%s/gauges.lua", meter->folders.items[0]),
                       .folders = meter->folders,
                       .function = function,
                       .arguments = arena_json(
                           arena, json_pack("[o, o]", argument, limits_to_json(&device->limits)))};
    const json_t *table = script_run(arena, &call, err);
    return table && scene_read_plan(scene, table, meter->folders, bundle, err) &&
           bundle_compile(bundle, meter->compiler, &device->limits, err);
}

bool gauge_create(Meter *meter, const char *function, json_t *argument, const Scene *scene,
                  Gauge *gauge, Error *err) {
    Device *device = meter->device;
    Bundle *bundle = &gauge->bundle;
    if (gauge_build(meter, function, argument, scene, bundle, err))
        gauge->runner =
            device->runner(device, &(RunnerParams){.scene = scene, .bundle = bundle}, err);
    return (gauge->runner && gauge->runner->poison(gauge->runner, err)) ||
           FAIL_IN(err, "the harness's '%s' kernel", function);
}

void gauge_destroy(Gauge *gauge, const Error *failure) {
    if (!failure || failure->kind != ERROR_LOST)
        runner_destroy(&gauge->runner);
    bundle_free(&gauge->bundle);
}
