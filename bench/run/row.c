#include "run/row.h"

#include "base/json.h"
#include "base/texts.h"
#include "results/folder.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const char *const STATUS_NAMES[STATUS_COUNT] = {
    [STATUS_OK] = "ok",       [STATUS_UNSTABLE] = "unstable", [STATUS_UNSUPPORTED] = "unsupported",
    [STATUS_WRONG] = "wrong", [STATUS_FAILED] = "failed",
};

static Status status_of(ErrorKind kind) {
    switch (kind) {
    case ERROR_NONE:
        return STATUS_OK;
    case ERROR_WRONG:
        return STATUS_WRONG;
    case ERROR_UNSUPPORTED:
        return STATUS_UNSUPPORTED;
    default:
        return STATUS_FAILED;
    }
}

static void add_job(Arena *arena, json_t *row, const Config *config) {
    const Job *job = &config->job;
    json_set_text(row, "dataset",
                  job_has_own_data(job, config->method->problem) ? "own" : job->dataset->name);
    if (job->dataset->kind == DATASET_FOLDER)
        json_set_text(row, "dataset_hash", arena_format(arena, "%016" PRIx64, job->dataset->hash));
    json_set_text(row, "order", job_text(arena, job, &AXIS_ORDER));
    json_set_text(row, "cache", job_text(arena, job, &AXIS_CACHE));
    json_set_count(row, "n", job->n);
    json_set_count(row, "seed", job->seed);
    json_set_count(row, "repeats", job->repeats);
    if (job_axis(job, "tiles") == &AXIS_TILES) {
        json_set_count(row, "tiles", (uint64_t)job->cols * job->rows);
        json_set_count(row, "cols", job->cols);
        json_set_count(row, "rows", job->rows);
    }
    if (job_axis(job, "survival") == &AXIS_SURVIVAL)
        json_set_number(row, "survival", job_value(job, &AXIS_SURVIVAL));
    json_set_text(row, "workload",
                  texts_join(arena, job_settings(arena, job, AXIS_HAS_COLUMN), " "));
}

static void add_tunables(Arena *arena, json_t *row, const Config *config) {
    Texts names = texts_of_keys(arena, config->method->tunables), others = {0};
    Texts settings = config_tunables(arena, config);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        json_t *value = json_object_get(config->tune, name);
        uint64_t whole; /* in Lua, 2^8 is a float */
        if (json_whole(value, UINT32_MAX, &whole) &&
            (strcmp(name, "workgroup") == 0 || strcmp(name, "items") == 0))
            json_set_count(row, name, whole);
        else
            LIST_ADD(arena, others, settings.items[i]);
    }
    json_set_text(row, "tuning", texts_join(arena, others, " "));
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
    json_set_text(row, "api", results_api(device));
    json_set_text(row, "clock", method->kind == METHOD_HOST ? "host" : "device");
    json_set_text(row, "limits", config->limits_name);
    json_set_text(row, "problem", method->problem->name);
    json_set_text(row, "method", method->name);
    json_set_text(row, "atomics", method->atomics);
    json_set_flag(row, "ordered", method->ordered);
    add_job(&arena, row, config);
    add_tunables(&arena, row, config);
    json_set_text(row, "status", STATUS_NAMES[status_of(outcome->kind)]);
    json_set_text(row, "detail",
                  texts_join(&arena, texts_split(&arena, outcome->text, '\n'), " | "));
    arena_free(&arena);
    return row;
}

json_t *row_times(const Scene *scene, const Samples *samples, const Stream *stream) {
    json_t *row = json_object(), *raw = json_array();
    double us = samples->estimate.median;
    if (*samples->doubt) {
        json_set_text(row, "status", STATUS_NAMES[STATUS_UNSTABLE]);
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

const char *row_title(Arena *arena, const Config *config) {
    bool native = strcmp(config->limits_name, "native") == 0;
    return arena_format(arena, "%s cache=%s%s%s", config->group,
                        job_text(arena, &config->job, &AXIS_CACHE),
                        native ? "" : " limits=", native ? "" : config->limits_name);
}

Status row_status(const json_t *row) {
    Status status = STATUS_OK;
    while (status < STATUS_FAILED &&
           strcasecmp(json_get_text(row, "status"), STATUS_NAMES[status]) != 0)
        status++;
    return status;
}

bool row_is_bad(const json_t *row) {
    return row_status(row) == STATUS_WRONG || row_status(row) == STATUS_FAILED;
}

bool row_repeats_fault(Faults *faults, const json_t *row) {
    if (!row_is_bad(row))
        return false;
    /* A pass's name may differ with the tunables, while its shader's error does not. */
    const char *detail = json_get_text(row, "detail"), *after_name = strstr(detail, "': ");
    if (strstr(detail, "pass '") == detail && after_name)
        detail = after_name;
    const char *fault = arena_format(faults->arena, "%s/%s %s", json_get_text(row, "problem"),
                                     json_get_text(row, "method"), detail);
    if (texts_has(faults->seen, fault))
        return true;
    LIST_ADD(faults->arena, faults->seen, fault);
    return false;
}
