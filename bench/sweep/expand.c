/* The cross product of each entry's methods, axes and tunables. */
#include "sweep/sweep.h"

#include "base/text.h"
#include "sweep/datasets.h"

#include <string.h>

#define CPU_DRIVER_FEATURES (256 * KIB)
#define ALL_VALUES "all"

/* An axis or a tunable that an entry varies. */
typedef struct {
    const char *name;
    const Axis *axis; /* NULL for a tunable */
    Texts values;
} Dial;

/* One method of one entry. */
typedef struct {
    const Method *method;
    Job job;             /* at its defaults */
    const json_t *named; /* the entry's axes, of which `dials` are those that the method has */
    LIST_OF(Dial) dials;
    const char *limits;
    uint64_t count;
} Block;

typedef struct {
    const SweepParams *params;
    Arena *arena;
    LIST_OF(Block) blocks;
    uint64_t total;
    Texts known_methods, known_axes; /* over all entries */
    json_t *names;                   /* a hash set, of the configurations so far */
    Datasets datasets;
    Sweep *sweep;
} Expansion;

/* A scalar or a list of them, as texts; none after a failure. */
static Texts read_values(Arena *arena, const char *name, const json_t *value, Error *err) {
    Texts texts = {0};
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *text =
            json_scalar_text(arena, json_is_array(value) ? json_array_get(value, i) : value);
        if (text)
            LIST_ADD(arena, texts, text);
    }
    if (count && texts.count == count)
        return texts;
    error_set(err, ERROR_USAGE, "%s must be a value or a list of values", name);
    return (Texts){0};
}

/* The entry's axes, under the command line's. Real data replaces only a default dataset. */
static json_t *merge_axes(const Expansion *expansion, const json_t *own, Error *err) {
    const SweepParams *params = expansion->params;
    json_t *axes = arena_json(expansion->arena, json_object()), *value;
    const char *name;
    if (own && !json_is_object(own) && (!json_is_array(own) || json_array_size(own))) {
        error_set(err, ERROR_USAGE, "axes must be a table of names and values");
        return NULL;
    }
    json_object_foreach((json_t *)own, name, value)
        if (!read_values(expansion->arena, name, value, err).count ||
            json_object_set(axes, name, value) != 0)
            return NULL;
    json_object_update(axes, (json_t *)params->axes);
    const json_t *typed = json_object_get(params->axes, "dataset");
    if (params->dataset_count && (typed || !json_object_get(axes, "dataset"))) {
        json_t *sets = typed ? json_deep_copy(typed) : json_array();
        for (size_t i = 0; i < params->dataset_count; i++)
            json_array_append_new(sets, json_text(params->datasets[i]->name));
        json_object_set_new(axes, "dataset", sets);
    }
    return axes;
}

/* Replaces "all" by the values that a tunable or a choice lists. */
static Dial dial_for(Arena *arena, const Block *block, const char *name) {
    Error never;
    Dial dial = {.name = name, .axis = job_axis(&block->job, name)};
    Texts all = {0}, typed = read_values(arena, name, json_object_get(block->named, name), &never);
    if (!dial.axis)
        all = read_values(arena, name, json_object_get(block->method->tunables, name), &never);
    else if (dial.axis->kind == AXIS_IS_CHOICE)
        all = texts_split(arena, dial.axis->initial, ',');
    LIST_EACH(text, typed)
        if (all.count && strcmp(*text, ALL_VALUES) == 0)
            texts_merge(arena, &dial.values, all);
        else
            LIST_ADD(arena, dial.values, *text);
    return dial;
}

static bool add_block(Expansion *expansion, Block block, Error *err) {
    Arena *arena = expansion->arena;
    Texts names = method_axes(arena, block.method);
    texts_merge(arena, &expansion->known_axes, names);
    block.job = job_create(arena, block.method->problem);
    block.job.seed = expansion->params->seed;
    block.count = 1;
    LIST_EACH(name, names) {
        if (!json_object_get(block.named, *name))
            continue;
        Dial dial = dial_for(arena, &block, *name);
        block.count = MIN(block.count * dial.values.count, MOST_CONFIGS + 1);
        LIST_ADD(arena, block.dials, dial);
    }
    LIST_ADD(arena, expansion->blocks, block);
    expansion->total += block.count;
    return expansion->total <= MOST_CONFIGS ||
           FAIL(err, ERROR_USAGE, "the sweep is past the limit of %d configurations", MOST_CONFIGS);
}

/* Spelt one way however it was typed, since it becomes part of each configuration's name. */
static const char *limits_of(const Expansion *expansion, const json_t *entry, Error *err) {
    Arena *arena = expansion->arena;
    const json_t *own = json_object_get(entry, "limits");
    if (own && !json_is_string(own)) {
        error_set(err, ERROR_USAGE, "limits must be a string, such as \"webgpu\"");
        return NULL;
    }
    const char *typed = expansion->params->limits;
    Texts parts = texts_split(arena, typed ? typed : json_get_text(entry, "limits"), ',');
    return parts.count ? texts_join(arena, parts, ",") : "native";
}

/* Each of an entry's axes must belong to one of its methods, even to one that -m leaves out. */
static bool check_own_axes(const Expansion *expansion, const Problem *problem, Texts methods,
                           const json_t *own, Error *err) {
    Arena *arena = expansion->arena;
    Texts known = {0};
    for (size_t i = 0; json_object_size(own) && i < methods.count; i++) {
        const Method *method =
            catalog_method(expansion->params->catalog, problem, methods.items[i], err);
        if (!method)
            return false;
        texts_merge(arena, &known, method_axes(arena, method));
    }
    return texts_check("axis", texts_of_keys(arena, own), known, err);
}

static bool add_entry(Expansion *expansion, const json_t *entry, Error *err) {
    const SweepParams *params = expansion->params;
    Arena *arena = expansion->arena;
    if (!text_check_fields(entry, "problem methods axes limits", err))
        return false;
    const Problem *problem = catalog_problem(params->catalog, json_get_text(entry, "problem"), err);
    const json_t *listed = json_object_get(entry, "methods"), *own = json_object_get(entry, "axes");
    const json_t *axes = problem ? merge_axes(expansion, own, err) : NULL;
    if (!axes)
        return false;
    Texts names = listed ? read_values(arena, "methods", listed, err)
                         : catalog_names(params->catalog, problem);
    const char *limits = names.count || !listed ? limits_of(expansion, entry, err) : NULL;
    if (!limits || !check_own_axes(expansion, problem, names, own, err))
        return false;
    texts_merge(arena, &expansion->known_methods, names);
    bool filtered = params->methods.count > 0;
    LIST_EACH(name, names) {
        if (filtered && !texts_has(params->methods, *name))
            continue;
        Block block = {catalog_method(params->catalog, problem, *name, err), .named = axes,
                       .limits = limits};
        if (!block.method ||
            ((listed || filtered || method_is_available(block.method, params->device.browser)) &&
             !add_block(expansion, block, err)))
            return false;
    }
    return true;
}

/* A value of the type that the method lists. Numbers need not be among the listed ones. */
static json_t *read_tunable(Arena *arena, const json_t *listed, const char *text, Error *err) {
    Texts texts = {0};
    bool integers = true, numbers = true;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *value = json_array_get(listed, i);
        LIST_ADD(arena, texts, json_scalar_text(arena, value));
        if (strcmp(texts.items[i], text) == 0)
            return json_incref(value);
        integers = integers && json_is_integer(value);
        numbers = numbers && json_is_number(value);
    }
    uint64_t count;
    double number;
    if (integers)
        return text_to_count(text, UINT32_MAX, &count, err) ? json_integer((json_int_t)count)
                                                            : NULL;
    if (numbers)
        return text_to_number(text, -1e300, 1e300, &number, err) ? json_real(number) : NULL;
    texts_unknown("value", text, texts, err);
    return NULL;
}

static bool turn_dial(Expansion *expansion, Config *config, const Dial *dial, const char *text,
                      Error *err) {
    const char *name = dial->name;
    if (dial->axis && dial->axis->kind == AXIS_IS_DATASET)
        return (config->job.dataset = datasets_find(&expansion->datasets, text, err)) != NULL;
    if (dial->axis)
        return job_read(expansion->arena, &config->job, dial->axis, text, err);
    Arena arena = {0};
    json_t *value =
        read_tunable(&arena, json_object_get(config->method->tunables, name), text, err);
    arena_free(&arena);
    bool sizes_a_block = strcmp(name, "workgroup") == 0 || strcmp(name, "items") == 0;
    if (json_object_set_new((json_t *)config->tune, name, value) != 0)
        return FAIL_IN(err, "axis %s", name);
    return !sizes_a_block || !json_is_number(value) || json_number_value(value) > 0 ||
           FAIL(err, ERROR_USAGE, "axis %s: must be at least 1", name);
}

/* A default never passes its maximum, and a maximum that is the real value goes unsaid. */
static void settle_size(Expansion *expansion, Job *job, const json_t *named) {
    bool has_n = json_object_get(named, "n") != NULL;
    if (job->dataset->kind == DATASET_FOLDER)
        job->n = datasets_take(&expansion->datasets, job->dataset, has_n ? &job->n : NULL);
    else if (!has_n && expansion->params->device.cpu)
        job->n = (uint32_t)MIN(job->n, CPU_DRIVER_FEATURES);
    if (!has_n)
        job->n = MIN(job->n, job->max_n);
    if (!json_object_get(named, "tiles") && job->cols * job->rows > job->max_tiles)
        job_put_tiles(job, job->max_tiles);
    if (job->max_n == job->n)
        job->max_n = AUTOMATIC;
    if (job->max_tiles == job->cols * job->rows)
        job->max_tiles = AUTOMATIC;
}

Texts config_tunables(Arena *arena, const Config *config) {
    Texts settings = texts_of_keys(arena, config->method->tunables);
    LIST_EACH(name, settings)
        *name = arena_format(arena, "%s=%s", *name,
                             json_scalar_text(arena, json_object_get(config->tune, *name)));
    return settings;
}

Texts config_settings(Arena *arena, const Config *config) {
    Texts settings = job_settings(arena, &config->job, 0);
    texts_merge(arena, &settings, config_tunables(arena, config));
    return settings;
}

static void name_config(Arena *keep, Config *config) {
    Arena arena = {0};
    const char *problem = config->method->problem->name;
    Texts input = job_settings(&arena, &config->job, AXIS_MEASURES);
    Texts all = config_settings(&arena, config);
    if (strcmp(config->limits_name, "native") != 0)
        LIST_ADD(&arena, all, arena_format(&arena, "limits=%s", config->limits_name));
    config->group = arena_format(keep, "%s %s", problem, texts_join(&arena, input, " "));
    config->name =
        arena_format(keep, "%s/%s %s", problem, config->method->name, texts_join(&arena, all, " "));
    arena_free(&arena);
}

/* `number` counts through the block's combinations, like an odometer. */
static bool add_config(Expansion *expansion, const Block *block, Config config, uint64_t number,
                       Error *err) {
    json_t *tune = arena_json(expansion->arena, json_object());
    config.tune = tune;
    LIST_EACH(dial, block->dials) {
        if (!turn_dial(expansion, &config, dial, dial->values.items[number % dial->values.count],
                       err))
            return false;
        number /= dial->values.count;
    }
    settle_size(expansion, &config.job, block->named);
    if (!method_complete(config.method, &config.job, &config.limits, tune, err))
        return false;
    name_config(expansion->arena, &config);
    if (!json_object_get(expansion->names, config.name))
        expansion->sweep->configs[expansion->sweep->count++] = config;
    json_set_flag(expansion->names, config.name, true);
    return true;
}

static bool expand_blocks(Expansion *expansion, Error *err) {
    *expansion->sweep =
        (Sweep){arena_allocate(expansion->arena, expansion->total, sizeof(Config)), 0};
    LIST_EACH(block, expansion->blocks) {
        Config config = {block->method, block->job, .limits_name = block->limits,
                         .limits = expansion->params->device};
        if (!limits_narrow(&config.limits, block->limits, err))
            return false;
        for (uint64_t number = 0; number < block->count; number++)
            if (!add_config(expansion, block, config, number, err))
                return false;
    }
    return datasets_check(&expansion->datasets, err);
}

bool sweep_expand(const SweepParams *params, const json_t *entries, Sweep *sweep, Error *err) {
    Arena *arena = params->catalog->arena;
    Expansion expansion = {.params = params,
                           .arena = arena,
                           .names = arena_json(arena, json_object()),
                           .datasets = datasets_start(params),
                           .sweep = sweep};
    size_t count = json_array_size(entries);
    for (size_t i = 0; i < count; i++)
        if (!add_entry(&expansion, json_array_get(entries, i), err))
            return count > 1 && FAIL_IN(err, "entry %zu", i + 1);
    return texts_check("method", params->methods, expansion.known_methods, err) &&
           texts_check("axis", texts_of_keys(arena, params->axes), expansion.known_axes, err) &&
           expand_blocks(&expansion, err);
}
