#include "run/row.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static const char *status_of(ErrorKind kind) {
    switch (kind) {
    case ERROR_NONE:
        return "ok";
    case ERROR_WRONG:
        return "wrong";
    case ERROR_UNSUPPORTED:
        return "unsupported";
    default:
        return "failed";
    }
}

static void add_job(Arena *arena, json_t *row, const Config *config) {
    const Job *job = &config->job;
    unsigned axes = config->method->problem->axes;
    json_set_text(row, "dataset", job->dataset->name);
    if (job->dataset->kind == DATASET_FOLDER)
        json_set_text(row, "dataset_hash", arena_format(arena, "%016" PRIx64, job->dataset->hash));
    json_set_text(row, "order", job_text(arena, job, AXIS_ORDER));
    json_set_text(row, "cache", job_text(arena, job, AXIS_CACHE));
    json_set_count(row, "n", job->n);
    json_set_count(row, "seed", job->seed);
    json_set_count(row, "repeats", job->repeats);
    if (axes & AXIS(TILES)) {
        json_set_count(row, "tiles", (uint64_t)job->cols * job->rows);
        json_set_count(row, "cols", job->cols);
        json_set_count(row, "rows", job->rows);
    }
    if (axes & AXIS(SURVIVAL))
        json_set_number(row, "survival", job->survival);
    axes &= ~(AXES_OF_FEATURES | AXIS(TILES) | AXIS(SURVIVAL));
    json_set_text(row, "workload", text_join(arena, job_settings(arena, job, axes), " "));
}

static void add_tunables(Arena *arena, json_t *row, const Config *config) {
    const json_t *names = json_keys(arena, config->method->tunables),
                 *settings = config_tunables(arena, config);
    json_t *others = arena_json(arena, json_array());
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_text_at(names, i);
        json_t *value = json_object_get(config->tune, name);
        uint64_t whole; /* in Lua, 2^8 is a float */
        if (json_whole(value, UINT32_MAX, &whole) &&
            (strcmp(name, "workgroup") == 0 || strcmp(name, "items") == 0))
            json_set_count(row, name, whole);
        else
            json_array_append(others, json_array_get(settings, i));
    }
    json_set_text(row, "tuning", text_join(arena, others, " "));
}

json_t *row_create(const Config *config, const json_t *device, const char *key,
                   const Error *outcome) {
    Arena arena = {0};
    const Method *method = config->method;
    json_t *row = json_object();
    json_set_text(row, "config", config->name);
    json_set_text(row, "key", key);
    json_set_text(row, "device", json_get_text(device, "name"));
    json_set_text(row, "device_type", json_get_text(device, "type"));
    json_set_text(row, "driver", json_get_text(device, "driver"));
    const char *api = json_get_text(device, "kind");
    json_set_text(row, "api", *api ? api : "vulkan");
    json_set_text(row, "clock", method->kind == METHOD_HOST ? "host" : "device");
    json_set_text(row, "limits", config->limits_name);
    json_set_text(row, "problem", method->problem->name);
    json_set_text(row, "method", method->name);
    json_set_text(row, "atomics", method->atomics);
    json_set_flag(row, "ordered", method->ordered);
    add_job(&arena, row, config);
    add_tunables(&arena, row, config);
    json_set_text(row, "status", status_of(outcome->kind));
    json_set_text(row, "detail", text_join(&arena, text_split(&arena, outcome->text, '\n'), " | "));
    arena_free(&arena);
    return row;
}

json_t *row_times(const Scene *scene, const Samples *samples, const Stream *stream) {
    json_t *row = json_object(), *raw = json_array();
    double us = samples->estimate.median;
    if (*samples->doubt) {
        json_set_text(row, "status", "unstable");
        json_set_text(row, "detail", samples->doubt);
    }
    json_set_number(row, "median_us", us);
    json_set_number(row, "ci_low_us", samples->estimate.low);
    json_set_number(row, "ci_high_us", samples->estimate.high);
    json_set_count(row, "samples", samples->count);
    json_set_count(row, "discarded", samples->discarded);
    json_set_count(row, "frames", scene->frames);
    json_set_number(row, "features_per_s", scene->handled / us * 1e6);
    if (scene->frames > 1)
        json_set_number(row, "worst_us", samples->worst_us);
    if (samples->canary_us > 0)
        json_set_number(row, "canary_us", samples->canary_us);
    if (stream->bytes) {
        json_set_count(row, "stream_bytes", stream->bytes);
        json_set_number(row, "gb_per_s", (double)stream->bytes / us * 1e-3);
    }
    if (stream->us > 0) {
        json_set_number(row, "stream_us", stream->us);
        json_set_number(row, "x_stream", us / stream->us);
    }
    for (uint32_t i = 0; i < samples->count; i++)
        json_array_append_new(raw, json_real(samples->us[i]));
    json_object_set_new(row, "raw_us", raw);
    return row;
}

bool row_has_status(const json_t *row, const char *status) {
    return strcmp(json_get_text(row, "status"), status) == 0;
}

bool row_is_bad(const json_t *row) {
    return row_has_status(row, "wrong") || row_has_status(row, "failed");
}
