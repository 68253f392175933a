/* Runs a bundle or a JavaScript peer on a WebGPU device. */
#include "device/webgpu/device.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Runner base;
    WebgpuDevice *device;
    const Bundle *bundle; /* NULL for a peer */
    int id, evictor;
    Timer timer;
} WebgpuRunner;

static WebgpuRunner *self_of(Runner *runner) {
    return (WebgpuRunner *)runner;
}

static uint32_t buffer_count(const WebgpuRunner *self) {
    return self->bundle ? self->bundle->buffer_count : self->base.scene->buffer_count;
}

static BundleBuffer buffer_at(const WebgpuRunner *self, uint32_t index) {
    if (self->bundle)
        return self->bundle->buffers[index];
    const SceneBuffer *buffer = &self->base.scene->buffers[index];
    return (BundleBuffer){.name = buffer->name, .role = buffer->role, .bytes = buffer->bytes};
}

static uint32_t frames_of(const Scene *scene, const SceneBuffer *buffer) {
    return buffer->per_frame ? scene->frames : buffer->role == ROLE_INPUT;
}

static const char *set_of(const Scene *input) {
    return input->is_variant ? "variant" : "own";
}

static bool put_inputs(Link *link, const Scene *input, Error *err) {
    for (const SceneBuffer *buffer = input->buffers; buffer < input->buffers + input->buffer_count;
         buffer++) {
        uint64_t bytes = buffer->bytes * frames_of(input, buffer);
        for (uint64_t at = 0; at < bytes; at += LINK_PIECE_BYTES)
            if (!link_carry(link,
                            json_pack("{s:s, s:s, s:s, s:I}", "op", "put", "set", set_of(input),
                                      "name", buffer->name, "offset", (json_int_t)at),
                            (Cargo){.out = (const char *)buffer->data + at,
                                    .out_size = MIN(bytes - at, LINK_PIECE_BYTES)},
                            err))
                return false;
    }
    return true;
}

static const json_t *load_frame(WebgpuDevice *device, const Scene *input, uint32_t frame,
                                Error *err) {
    const json_t *reply =
        link_ask(&device->link,
                 json_pack("{s:s, s:s, s:i, s:b}", "op", "load", "set", set_of(input), "frame",
                           (int)frame, "whole", device->loaded != input),
                 err);
    device->loaded = reply ? input : NULL;
    return reply;
}

static bool put_scene(WebgpuDevice *device, const Scene *scene, Error *err) {
    device->scene = device->variant = device->loaded = NULL;
    json_t *shapes = json_array();
    for (const SceneBuffer *buffer = scene->buffers; buffer < scene->buffers + scene->buffer_count;
         buffer++)
        json_array_append_new(shapes, json_pack("{s:s, s:I, s:i}", "name", buffer->name, "bytes",
                                                (json_int_t)buffer->bytes, "frames",
                                                (int)frames_of(scene, buffer)));
    const json_t *reply =
        link_ask(&device->link, json_pack("{s:s, s:o}", "op", "shape", "buffers", shapes), err) &&
                put_inputs(&device->link, scene, err)
            ? load_frame(device, scene, 0, err)
            : NULL;
    device->scene = reply ? scene : NULL;
    device->upload_us = json_get_number(reply, "us");
    return reply != NULL;
}

static bool load(Runner *runner, const Scene *input, uint32_t frame, Error *err) {
    WebgpuDevice *device = self_of(runner)->device;
    if (input->is_variant && input != device->variant) {
        device->variant = device->loaded = NULL;
        if (!put_inputs(&device->link, input, err))
            return false;
        device->variant = input;
    }
    return load_frame(device, input, frame, err) != NULL;
}

static bool poison(Runner *runner, Error *err) {
    WebgpuRunner *self = self_of(runner);
    json_t *values = json_object();
    for (uint32_t i = 0; i < buffer_count(self); i++) {
        BundleBuffer buffer = buffer_at(self, i);
        if (buffer.role == ROLE_OUTPUT || buffer.role == ROLE_SCRATCH)
            json_set_count(values, buffer.name, buffer.indirect ? INDIRECT_POISON : POISON);
    }
    return link_ask(&self->device->link,
                    json_pack("{s:s, s:i, s:o}", "op", "fill", "id", self->id, "values", values),
                    err) != NULL;
}

static bool run(Runner *runner, Error *err) {
    WebgpuRunner *self = self_of(runner);
    return link_ask(&self->device->link, json_pack("{s:s, s:i}", "op", "run", "id", self->id),
                    err) != NULL;
}

static bool read_buffer(Runner *runner, uint32_t index, void *into, Error *err) {
    WebgpuRunner *self = self_of(runner);
    BundleBuffer buffer = buffer_at(self, index);
    for (uint64_t at = 0; at < buffer.bytes; at += LINK_PIECE_BYTES) {
        uint64_t size = MIN(buffer.bytes - at, LINK_PIECE_BYTES);
        if (!link_carry(&self->device->link,
                        json_pack("{s:s, s:i, s:s, s:I, s:I}", "op", "read", "id", self->id, "name",
                                  buffer.name, "offset", (json_int_t)at, "size", (json_int_t)size),
                        (Cargo){.in = (char *)into + at, .in_size = size}, err))
            return false;
    }
    return true;
}

static bool intact(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err) {
    const json_t *reply =
        link_ask(&self_of(runner)->device->link,
                 json_pack("{s:s, s:s, s:i}", "op", "intact", "name",
                           runner->scene->buffers[buffer].name, "frame", (int)frame),
                 err);
    *same = json_is_true(json_object_get(reply, "same"));
    return reply != NULL;
}

/* The host's clock is read around the whole submission, so no span can be much longer. */
static bool read_span(const json_t *reply, Clock clock, size_t first, size_t last, double *us,
                      Error *err) {
    enum { HOST_SLACK_US = 2000 };
    const json_t *ns = json_object_get(reply, "ns");
    double host_us = json_get_number(reply, "host_us");
    double start = json_number_value(json_array_get(ns, first));
    *us = clock.on_host ? host_us : (json_number_value(json_array_get(ns, last)) - start) / 1e3;
    return ((clock.on_host || last < json_array_size(ns)) && start >= 0 && *us >= 0 &&
            *us <= 2 * host_us + clock.step_us + HOST_SLACK_US) ||
           FAIL(err, ERROR_FAILED, "the device gave timestamps that cannot be right");
}

static bool take(void *context, Spans spans, double *us, BatchSpan *whole, Error *err) {
    WebgpuRunner *self = context;
    const Scene *scene = self->base.scene;
    Clock clock = self->timer.clock;
    json_t *frames = json_array();
    for (uint32_t i = 0; i < spans.count; i++)
        json_array_append_new(frames, scene && scene->frames > 1
                                          ? json_integer((spans.first + i) % scene->frames)
                                          : json_null());
    json_t *request =
        json_pack("{s:s, s:i, s:o, s:i, s:i, s:b, s:b, s:b, s:b}", "op", "time", "id", self->id,
                  "frames", frames, "repeat", (int)spans.repeat, "passes", (int)spans.passes,
                  "per_pass", spans.per_pass, "lead_in", spans.lead_in, "evicts_inside",
                  spans.evicts_inside, "on_host", clock.on_host);
    if (spans.cold)
        json_object_set_new(request, "evictor", json_integer(self->evictor));
    const json_t *reply = link_ask(&self->device->link, request, err);
    size_t count = (size_t)spans.count * (spans.per_pass ? spans.passes : 1);
    bool ok = reply != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_span(reply, clock, 2 * i, 2 * i + 1, &us[i], err);
    if (ok && whole)
        *whole = (BatchSpan){.device_us = us[0], .host_us = json_get_number(reply, "host_us")};
    return ok;
}

static bool sample(Runner *runner, Batch batch, double *us, Error *err) {
    WebgpuRunner *self = self_of(runner);
    self->evictor = batch.cold ? self_of(batch.evictor)->id : 0;
    return timer_sample(&self->timer, batch, us, err);
}

/* A link that is lost here fails the next request. */
static void destroy(Runner *runner) {
    WebgpuRunner *self = self_of(runner);
    Error unused;
    link_ask(&self->device->link, json_pack("{s:s, s:i}", "op", "destroy", "id", self->id),
             &unused);
    free(self);
}

static bool create_for_bundle(WebgpuRunner *self, Error *err) {
    Arena arena = {0};
    json_t *emitted = bundle_emit(&arena, self->bundle, err), *module;
    size_t i;
    json_array_foreach(json_object_get(emitted, "modules"), i, module)
        json_object_del(module, "spirv");
    bool ok =
        emitted && link_carry(&self->device->link,
                              json_pack("{s:s, s:i, s:O, s:b}", "op", "bundle", "id", self->id,
                                        "bundle", emitted, "on_scene", self->base.scene != NULL),
                              (Cargo){.is_slow = true}, err);
    arena_free(&arena);
    self->base.scratch_bytes = bundle_bytes(self->bundle, ROLE_SCRATCH);
    return ok;
}

static bool create_for_peer(WebgpuRunner *self, const RunnerParams *params, Error *err) {
    const json_t *reply = link_carry(
        &self->device->link,
        json_pack("{s:s, s:i, s:O, s:O}", "op", "peer", "id", self->id, "job", params->scene->table,
                  "tune", params->tune),
        (Cargo){.out = params->program, .out_size = strlen(params->program), .is_slow = true}, err);
    self->base.scratch_bytes = json_get_count(reply, "scratch_bytes");
    return reply != NULL;
}

static bool accepts(const WebgpuDevice *device, const Scene *scene, Error *err) {
    if (scene_is_host_timed(scene))
        return FAIL(err, ERROR_UNSUPPORTED, "WebGPU lets no pass use the host's memory");
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].bytes > device->base.limits.max_buffer_bytes)
            return FAIL(err, ERROR_UNSUPPORTED, "'%s' is larger than the device's largest buffer",
                        scene->buffers[i].name);
    return true;
}

Runner *webgpu_runner(Device *base, const RunnerParams *params, Error *err) {
    WebgpuDevice *device = (WebgpuDevice *)base;
    const Scene *scene = params->scene;
    if (scene &&
        !(accepts(device, scene, err) && (device->scene == scene || put_scene(device, scene, err))))
        return NULL;
    WebgpuRunner *self = allocate(1, sizeof *self);
    uint32_t passes = params->bundle ? params->bundle->pass_count : 1;
    /* On a coarse clock, each pass costs as much to time as the whole. */
    bool coarse = device->clock.on_host || device->clock.step_us > COARSE_STEP_US;
    *self = (WebgpuRunner){
        .base = {.scene = scene,
                 .on_device = true,
                 .robust = true,
                 .is_remote = true,
                 .pass_count = params->bundle && (!coarse || params->detailed) ? passes : 0,
                 .upload_us = device->upload_us,
                 .poison = poison,
                 .load = load,
                 .run = run,
                 .read = read_buffer,
                 .intact = intact,
                 .sample = sample,
                 .destroy = destroy},
        .device = device,
        .bundle = params->bundle,
        .id = (int)++device->last_id,
        .timer = {.clock = device->clock, .passes = passes, .take = take, .context = self}};
    Runner *runner = &self->base;
    if (!(scene && !params->bundle ? create_for_peer(self, params, err)
                                   : create_for_bundle(self, err)))
        runner_destroy(&runner);
    return runner;
}
