#include "run/group.h"

#include "base/json.h"

bool group_open(Group *group, const RunParams *params, Error *err) {
    *group = (Group){.params = params, .meter = meter_open(&params->choice, err)};
    if (!group->meter)
        return false;
    Device *device = group->meter->device;
    /* After a loss, the best device left may be another one. */
    if (!json_equal(json_object_get(device->description, "uuid"),
                    json_object_get(params->device, "uuid")))
        return FAIL(err, ERROR_NO_DEVICE, "%s is gone", json_get_text(params->device, "name"));
    device_set_limits(device, limits_from_json(json_object_get(params->device, "limits")));
    group->sanitizer = sanitizer_create(group->meter->compiler, false);
    group->runs[METHOD_PLAN] = group->runs[METHOD_SCRIPT] = device;
    group->runs[METHOD_HOST] = HOST_DEVICES.open(&params->choice, err);
    group->runs[METHOD_PEER] = peer_device_open();
    return !params->timed || meter_calibrate(group->meter, err);
}

void group_close(Group *group) {
    device_close(&group->runs[METHOD_HOST]);
    device_close(&group->runs[METHOD_PEER]);
    sanitizer_destroy(&group->sanitizer);
    meter_close(&group->meter);
}

void group_load(Group *group, const Config *config, Scene *scene) {
    Error *err = &group->failure;
    group->scene = scene ? scene : scene_create(config->method->problem, &config->job, err);
    if (group->scene &&
        !(scene_load(group->scene, err) &&
          scene_allocate_output(group->scene, &group->arena, &group->output, err) &&
          scene_allocate_output(group->scene, &group->arena, &group->spare_output, err)))
        scene_destroy(&group->scene);
}

void group_unload(Group *group) {
    Device *device = group->meter->device;
    scene_destroy(&group->scene);
    arena_free(&group->arena);
    group->output = group->spare_output = (Output){0};
    group->has_stream[0] = group->has_stream[1] = false;
    if (device->forget)
        device->forget(device);
}

void group_trim(Group *group) {
    Device *device = group->meter->device;
    if (device->trim)
        device->trim(device);
    compiler_trim(group->meter->compiler);
}

void group_swap_outputs(Group *group) {
    Output last = group->output;
    group->output = group->spare_output;
    group->spare_output = last;
}

void group_build(const Group *group, const Bundle *bundle, Error *err) {
    Device *device = group->meter->device;
    /* The proof is always robust, and samples may not be. */
    if (device->prepare && device->prepare(device, bundle, true, err) && group->params->timed)
        device->prepare(device, bundle, group->params->robust, err);
}

const Stream *group_stream(Group *group, bool cold, Error *err) {
    enum { SLOWEST_BYTES_PER_S = 1000000000 };
    Stream *stream = &group->streams[cold];
    if (group->has_stream[cold])
        return stream;
    group->has_stream[cold] = true;
    TimingRequest request = {.rule = group->params->rule,
                             .cold = cold,
                             .run_s = (double)scene_bytes(group->scene, ROLE_INPUT) /
                                      SLOWEST_BYTES_PER_S};
    request.rule.least_samples = MIN(request.rule.least_samples, 2 * DEFAULT_LEAST_SAMPLES);
    Error failure;
    if (timing_stream(group->meter, group->scene, &request, stream, &failure))
        return stream;
    stream->us = 0;
    if (failure.kind == ERROR_LOST)
        *err = failure;
    else if (failure.kind != ERROR_UNSUPPORTED)
        note("%s", failure.text);
    return failure.kind == ERROR_LOST ? NULL : stream;
}
