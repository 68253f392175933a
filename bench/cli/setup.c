#include "cli/setup.h"

#include "base/text.h"
#include "base/version.h"
#include "cli/python.h"
#include "platform/file.h"
#include "platform/system.h"
#include "results/density.h"

#include <string.h>

static const Dataset *open_data(Arena *arena, const char *path, Error *err) {
    if (strcmp(path_name(path), "dataset.json") == 0)
        path = path_folder(arena, path);
    else if (file_exists(path))
        path = python_import(arena, path, err);
    else if (!folder_exists(path)) {
        error_set(err, ERROR_USAGE, "--data %s: no such file or folder", path);
        return NULL;
    } else if (!dataset_is_folder(arena, path) && !(path = python_import(arena, path, err)))
        error_prefix(err, "no dataset.json");
    return path ? dataset_open(arena, path, err) : NULL;
}

bool setup_start(Setup *setup, const Options *options, Error *err) {
    size_t count = options->data.count;
    const Dataset **datasets = arena_allocate(options->arena, count, sizeof(const Dataset *));
    *setup = (Setup){
        .options = options,
        .sweep = {.catalog = &setup->catalog,
                  .methods = options->methods,
                  .axes = options->axes,
                  .limits = options->limits,
                  .datasets = datasets,
                  .dataset_count = count,
                  .seed = options->seed,
                  .device = limits_assumed()},
        .run = {.choice = {options->device, options->validate, options->timeout},
                .timed = options->output != NULL,
                .sanitize = !options->no_sanitize,
                .robust = options->robust,
                .rule = {(uint32_t)options->samples, options->precision, options->max_time},
                .pause_s = options->pause,
                .dump = options->dump},
        .assumed = true,
    };
    if (!catalog_open(&setup->catalog, options->arena, options->kernels, options->timeout, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(datasets[i] = open_data(options->arena, options->data.items[i], err)))
            return false;
    return true;
}

bool setup_device(Setup *setup, Error *err) {
    const json_t *device = run_probe_device(setup->options->arena, &setup->run.choice, err);
    if (!device)
        return false;
    setup->run.device = device;
    setup->sweep.device = limits_from_json(json_object_get(device, "limits"));
    setup->assumed = false;
    return true;
}

bool setup_shard(Setup *setup, Error *err) {
    const char *text = setup->options->shard;
    if (!text)
        return true;
    Texts parts = texts_split(setup->options->arena, text, '/');
    uint64_t index, count;
    if (parts.count != 2 || !text_to_count(parts.items[1], MOST_CONFIGS, &count, err) ||
        !text_to_count(parts.items[0], count, &index, err) || index == 0)
        return FAIL(err, ERROR_USAGE, "--shard %s: expected I/N, with I from 1 to N", text);
    sweep_shard(&setup->run.sweep, index - 1, count);
    return true;
}

/* What follows `--device typical`: nothing, or a colon and the limits that differ, as JSON. */
static bool assume_limits(Setup *setup, const char *changes, Error *err) {
    if (!*changes)
        return true;
    Arena *arena = setup->options->arena;
    json_t *limits = arena_json(arena, limits_to_json(&setup->sweep.device));
    json_t *changed = json_loads(changes + 1, 0, NULL);
    if (json_object_update_new(limits, changed) != 0)
        return FAIL(err, ERROR_USAGE, "--device typical: expected an object of limits, as JSON");
    setup->sweep.device = limits_from_json(limits);
    return (setup->sweep.device.alignment && setup->sweep.device.subgroup_size) ||
           FAIL(err, ERROR_USAGE, "--device typical: alignment and subgroup_size cannot be 0");
}

bool setup_sweep(Setup *setup, Error *err) {
    Error absence = {0};
    const char *device = setup->options->device;
    size_t length = strlen("typical");
    bool wants_none = setup->options->dry_run && device && strcspn(device, ":") == length &&
                      strncmp(device, "typical", length) == 0;
    if (wants_none && !assume_limits(setup, device + length, err))
        return false;
    if (!wants_none && !setup_device(setup, &absence) && absence.kind != ERROR_NO_DEVICE) {
        *err = absence;
        return false;
    }
    if (setup->assumed && setup->options->dry_run && !wants_none)
        note("no usable device, so these plans are for a typical desktop GPU");
    const json_t *entries = sweep_entries(&setup->sweep, setup->options->operands.items[0], err);
    if (!entries || !sweep_expand(&setup->sweep, entries, &setup->run.sweep, err) ||
        !setup_shard(setup, err))
        return false;
    if (setup->assumed && !setup->options->dry_run) {
        *err = absence;
        return false;
    }
    return true;
}

void setup_announce(const Setup *setup) {
    const json_t *device = setup->run.device;
    note("%s, %s", json_get_text(device, "name"), json_get_text(device, "driver"));
    if (setup->sweep.device.cpu && setup->run.timed)
        note("this is a CPU driver (%s): its times say nothing about a GPU",
             strstr(json_get_text(device, "name"), "llvmpipe") ? "lavapipe"
                                                               : "a software renderer");
    if (json_object_get(device, "warning"))
        note("%s", json_get_text(device, "warning"));
}

static json_t *describe_datasets(const Sweep *sweep) {
    json_t *datasets = json_object();
    for (size_t i = 0; i < sweep->count; i++) {
        const Dataset *set = sweep->configs[i].job.dataset;
        if (set->kind == DATASET_FOLDER && !json_object_get(datasets, set->name))
            json_object_set_new(datasets, set->name, json_deep_copy(set->description));
    }
    return datasets;
}

Results *setup_results(const Setup *setup, Error *err) {
    const Options *options = setup->options;
    const RunParams *params = &setup->run;
    json_t *run = arena_json(options->arena, json_object());
    json_set_text(run, "version", TILESWEEP_VERSION);
    json_object_set_new(run, "command", texts_to_json(options->command_line));
    json_set_text(run, "date", system_date(options->arena));
    json_set_count(run, "seed", options->seed);
    json_set_count(run, "order_seed", options->order_seed);
    json_object_set(run, "device", (json_t *)params->device);
    json_set_text(run, "driver", json_get_text(params->device, "driver"));
    json_set_text(run, "limits", options->limits ? options->limits : "native");
    json_set_text(run, "shard", options->shard ? options->shard : "1/1");
    json_set_count(run, "configurations", params->sweep.count);
    json_object_set_new(run, "rule",
                        json_pack("{s:i, s:f, s:f}", "samples", params->rule.least_samples,
                                  "precision", params->rule.precision, "max_time_s",
                                  params->rule.extra_s));
    json_object_set_new(run, "datasets", describe_datasets(&params->sweep));
    Results *results = results_open(options->output, options->resume, run, err);
    if (results && !density_write(options->output, &params->sweep, options->resume, err))
        results_close(&results);
    return results;
}
