/* The cross product of each entry's methods, axes and tunables. */
#include "sweep/sweep.h"

#include "base/text.h"
#include "platform/file.h"

#include <stdlib.h>
#include <string.h>

#define CPU_DRIVER_FEATURES (256 * KIB)
#define ALL_VALUES "all"

/* One method of one entry. */
typedef struct {
    const Method *method;
    const json_t *axes; /* names to lists of texts: only those that the method has */
    const char *limits;
    uint64_t count;
} Block;

typedef struct Opened {
    struct Opened *next;
    const char *typed;
    const Dataset *dataset;
} Opened;

typedef struct {
    const SweepParams *params;
    Arena *arena;
    Block *blocks;
    size_t block_count;
    uint64_t total;
    json_t *known_methods, *known_axes; /* sets, over all entries */
    json_t *names, *used_datasets;      /* sets, over all configurations */
    Opened *opened;
    Sweep *sweep;
} Expansion;

static void add_to_set(json_t *set, const char *name) {
    json_object_set_new(set, name, json_true());
}

/* A scalar or a list of them, as texts. */
static json_t *read_values(Arena *arena, const char *name, const json_t *value, Error *err) {
    json_t *texts = arena_json(arena, json_array());
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *text =
            json_scalar_text(arena, json_is_array(value) ? json_array_get(value, i) : value);
        if (text)
            json_append_text(texts, text);
    }
    if (count && json_array_size(texts) == count)
        return texts;
    error_set(err, ERROR_USAGE, "%s must be a value or a list of values", name);
    return NULL;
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
        if (json_object_set(axes, name, read_values(expansion->arena, name, value, err)) != 0)
            return NULL;
    json_object_update(axes, (json_t *)params->axes);
    const json_t *typed = json_object_get(params->axes, "dataset");
    if (params->dataset_count && (typed || !json_object_get(axes, "dataset"))) {
        json_t *sets = typed ? json_deep_copy(typed) : json_array();
        for (size_t i = 0; i < params->dataset_count; i++)
            json_append_text(sets, params->datasets[i]->name);
        json_object_set_new(axes, "dataset", sets);
    }
    return axes;
}

/* Replaces "all" by the values that a tunable or a choice lists. */
static json_t *spell_out(Arena *arena, const Method *method, const char *name,
                         const json_t *texts) {
    Error never;
    AxisId axis = axis_find(name);
    json_t *all = NULL, *spelt = json_array();
    if (axis == AXIS_COUNT)
        all = read_values(arena, name, json_object_get(method->tunables, name), &never);
    else if (AXES[axis].kind == AXIS_IS_CHOICE)
        all = text_split(arena, AXES[axis].initial, ',');
    for (size_t i = 0; i < json_array_size(texts); i++)
        if (all && strcmp(json_text_at(texts, i), ALL_VALUES) == 0)
            json_array_extend(spelt, all);
        else
            json_array_append(spelt, json_array_get(texts, i));
    return spelt;
}

static bool add_block(Expansion *expansion, Block block, Error *err) {
    Arena *arena = expansion->arena;
    const json_t *names = method_axes(arena, block.method);
    json_t *own = arena_json(arena, json_object());
    block.count = 1;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_text_at(names, i);
        const json_t *texts = json_object_get(block.axes, name);
        add_to_set(expansion->known_axes, name);
        if (!texts)
            continue;
        json_t *spelt = spell_out(arena, block.method, name, texts);
        block.count = MIN(block.count * json_array_size(spelt), MOST_CONFIGS + 1);
        json_object_set_new(own, name, spelt);
    }
    block.axes = own;
    expansion->total += block.count;
    if (expansion->total > MOST_CONFIGS)
        return FAIL(err, ERROR_USAGE, "the sweep is past the limit of %d configurations",
                    MOST_CONFIGS);
    expansion->blocks[expansion->block_count++] = block;
    return true;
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
    const json_t *parts = text_split(arena, typed ? typed : json_get_text(entry, "limits"), ',');
    return json_array_size(parts) ? text_join(arena, parts, ",") : "native";
}

/* Each of an entry's axes must belong to one of its methods, even to one that -m leaves out. */
static bool check_own_axes(const Expansion *expansion, const Problem *problem,
                           const json_t *methods, const json_t *own, Error *err) {
    Arena *arena = expansion->arena;
    json_t *known = arena_json(arena, json_object());
    for (size_t i = 0; json_object_size(own) && i < json_array_size(methods); i++) {
        const Method *method =
            catalog_method(expansion->params->catalog, problem, json_text_at(methods, i), err);
        if (!method)
            return false;
        const json_t *has = method_axes(arena, method);
        for (size_t k = 0; k < json_array_size(has); k++)
            add_to_set(known, json_text_at(has, k));
    }
    return text_check_members("axis", json_keys(arena, own), known, err);
}

static bool add_entry(Expansion *expansion, const json_t *entry, Error *err) {
    const SweepParams *params = expansion->params;
    Arena *arena = expansion->arena;
    if (!text_check_fields(entry, "problem methods axes limits", err))
        return false;
    const Problem *problem = problem_find(json_get_text(entry, "problem"), err);
    const json_t *listed = json_object_get(entry, "methods"), *own = json_object_get(entry, "axes");
    const json_t *axes = problem ? merge_axes(expansion, own, err) : NULL;
    if (!axes)
        return false;
    const json_t *names = listed ? read_values(arena, "methods", listed, err)
                                 : catalog_names(params->catalog, problem);
    const char *limits = names ? limits_of(expansion, entry, err) : NULL;
    if (!limits || !check_own_axes(expansion, problem, names, own, err))
        return false;
    bool filtered = json_array_size(params->methods) > 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_text_at(names, i);
        add_to_set(expansion->known_methods, name);
        if (filtered && !json_list_has(params->methods, name))
            continue;
        const Method *method = catalog_method(params->catalog, problem, name, err);
        if (!method || ((listed || filtered || method_is_available(method)) &&
                        !add_block(expansion, (Block){method, axes, limits, 0}, err)))
            return false;
    }
    return true;
}

static const Dataset *find_dataset(Expansion *expansion, const char *name, Error *err) {
    const SweepParams *params = expansion->params;
    Arena *arena = expansion->arena;
    if (dataset_generator(name))
        return dataset_generator(name);
    for (const Opened *known = expansion->opened; known; known = known->next)
        if (strcmp(known->typed, name) == 0)
            return known->dataset;
    const char *samples = arena_format(arena, "%s/datasets", params->catalog->home);
    const char *path = arena_format(arena, "%s/%s", samples, name);
    /* A folder that only shares a sample's name, such as the results', must not hide the sample. */
    if (file_exists(arena_format(arena, "%s/dataset.json", name)) || !folder_exists(path))
        path = name;
    if (!folder_exists(path)) {
        json_t *known = dataset_generator_names(arena);
        const json_t *shipped = folder_list(arena, samples);
        for (size_t i = 0; i < json_array_size(shipped); i++)
            if (file_exists(
                    arena_format(arena, "%s/%s/dataset.json", samples, json_text_at(shipped, i))))
                json_array_append(known, json_array_get(shipped, i));
        for (const Opened *given = expansion->opened; given; given = given->next)
            json_append_text(known, given->typed);
        text_unknown("dataset", name, known, err);
        return NULL;
    }
    Opened *opened = arena_allocate(arena, 1, sizeof *opened);
    *opened = (Opened){expansion->opened, name, dataset_open(arena, path, err)};
    expansion->opened = opened;
    return opened->dataset;
}

/* Rows tell datasets apart by name alone. */
static bool check_dataset_names(const Expansion *expansion, Error *err) {
    Arena *arena = expansion->arena;
    for (const Opened *a = expansion->opened; a; a = a->next)
        for (const Opened *b = a->next; b; b = b->next)
            if (strcmp(a->dataset->name, b->dataset->name) == 0 &&
                strcmp(path_absolute(arena, a->dataset->path),
                       path_absolute(arena, b->dataset->path)) != 0)
                return FAIL(err, ERROR_USAGE,
                            "%s and %s are both called '%s'; import one with another --name",
                            a->dataset->path, b->dataset->path, a->dataset->name);
    return true;
}

/* A value of the type that the method lists. Numbers need not be among the listed ones. */
static json_t *read_tunable(Arena *arena, const json_t *listed, const char *text, Error *err) {
    json_t *texts = arena_json(arena, json_array());
    bool integers = true, numbers = true;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *value = json_array_get(listed, i);
        json_append_text(texts, json_scalar_text(arena, value));
        if (strcmp(json_text_at(texts, i), text) == 0)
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
    text_unknown("value", text, texts, err);
    return NULL;
}

static bool set_axis(Expansion *expansion, Config *config, const char *name, const char *text,
                     Error *err) {
    AxisId axis = axis_find(name);
    if (axis == AXIS_DATASET)
        return (config->job.dataset = find_dataset(expansion, text, err)) != NULL;
    if (axis != AXIS_COUNT)
        return job_set(&config->job, axis, text, err);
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

static void settle_size(Expansion *expansion, Job *job, bool named) {
    const Dataset *set = job->dataset;
    if (set->kind == DATASET_FOLDER && (!named || job->n > set->count)) {
        if (named && !json_is_integer(json_object_get(expansion->used_datasets, set->name))) {
            note("'%s' has only %u features, so larger n take all of it", set->name,
                 (unsigned)set->count);
            json_set_count(expansion->used_datasets, set->name, set->count);
        }
        job->n = (uint32_t)set->count;
    } else if (!named && expansion->params->device.cpu) {
        job->n = CPU_DRIVER_FEATURES;
    }
    if (!json_object_get(expansion->used_datasets, set->name))
        add_to_set(expansion->used_datasets, set->name);
}

/* A default never passes its maximum, and a maximum that is the real value goes unsaid. */
static void settle_maxima(Job *job, const json_t *named) {
    if (!json_object_get(named, "n"))
        job->n = MIN(job->n, job->max_n);
    if (!json_object_get(named, "tiles") && job->cols * job->rows > job->max_tiles)
        job_set_tiles(job, job->max_tiles);
    if (job->max_n == job->n)
        job->max_n = AUTOMATIC;
    if (job->max_tiles == job->cols * job->rows)
        job->max_tiles = AUTOMATIC;
}

json_t *config_tunables(Arena *arena, const Config *config) {
    json_t *settings = arena_json(arena, json_array()), *values;
    const char *name;
    json_object_foreach((json_t *)config->method->tunables, name, values)
        json_append_text(
            settings, arena_format(arena, "%s=%s", name,
                                   json_scalar_text(arena, json_object_get(config->tune, name))));
    return settings;
}

static void name_config(Arena *keep, Config *config) {
    Arena arena = {0};
    const Problem *problem = config->method->problem;
    json_t *settings = job_settings(&arena, &config->job, problem->axes);
    config->group = arena_format(keep, "%s %s", problem->name, text_join(&arena, settings, " "));
    unsigned measuring = config->job.repeats ? AXES_OF_MEASURING : AXIS(CACHE);
    json_array_extend(settings, job_settings(&arena, &config->job, measuring));
    json_array_extend(settings, config_tunables(&arena, config));
    if (strcmp(config->limits_name, "native") != 0)
        json_append_text(settings, arena_format(&arena, "limits=%s", config->limits_name));
    config->name = arena_format(keep, "%s/%s %s", problem->name, config->method->name,
                                text_join(&arena, settings, " "));
    arena_free(&arena);
}

/* `number` counts through the block's combinations, like an odometer. */
static bool add_config(Expansion *expansion, const Block *block, Config config, uint64_t number,
                       Error *err) {
    json_t *tune = arena_json(expansion->arena, json_object()), *texts;
    const char *name;
    config.tune = tune;
    json_object_foreach((json_t *)block->axes, name, texts) {
        if (!set_axis(expansion, &config, name,
                      json_text_at(texts, number % json_array_size(texts)), err))
            return false;
        number /= json_array_size(texts);
    }
    settle_size(expansion, &config.job, json_object_get(block->axes, "n") != NULL);
    settle_maxima(&config.job, block->axes);
    if (!method_complete(config.method, &config.job, &config.limits, tune, err))
        return false;
    name_config(expansion->arena, &config);
    if (!json_object_get(expansion->names, config.name))
        expansion->sweep->configs[expansion->sweep->count++] = config;
    add_to_set(expansion->names, config.name);
    return true;
}

static bool expand_blocks(Expansion *expansion, Error *err) {
    const SweepParams *params = expansion->params;
    Config config = {.job = job_default()};
    config.job.seed = params->seed;
    *expansion->sweep =
        (Sweep){arena_allocate(expansion->arena, expansion->total, sizeof config), 0};
    for (const Block *block = expansion->blocks; block < expansion->blocks + expansion->block_count;
         block++) {
        config.method = block->method;
        config.limits_name = block->limits;
        config.limits = params->device;
        if (!limits_narrow(&config.limits, block->limits, err))
            return false;
        for (uint64_t number = 0; number < block->count; number++)
            if (!add_config(expansion, block, config, number, err))
                return false;
    }
    for (size_t i = 0; i < params->dataset_count; i++)
        if (!json_object_get(expansion->used_datasets, params->datasets[i]->name))
            return FAIL(err, ERROR_USAGE,
                        "this sweep names its own datasets, so it would not use --data; add "
                        "-a dataset=%s to replace them",
                        params->datasets[i]->name);
    return check_dataset_names(expansion, err);
}

bool sweep_expand(const SweepParams *params, const json_t *entries, Sweep *sweep, Error *err) {
    Arena *arena = params->catalog->arena;
    Expansion expansion = {.params = params,
                           .arena = arena,
                           .blocks = allocate(MOST_CONFIGS, sizeof(Block)),
                           .known_methods = arena_json(arena, json_object()),
                           .known_axes = arena_json(arena, json_object()),
                           .names = arena_json(arena, json_object()),
                           .used_datasets = arena_json(arena, json_object()),
                           .sweep = sweep};
    for (size_t i = 0; i < params->dataset_count; i++) {
        Opened *given = arena_allocate(arena, 1, sizeof *given);
        *given = (Opened){expansion.opened, params->datasets[i]->name, params->datasets[i]};
        expansion.opened = given;
    }
    bool ok = true;
    size_t count = json_array_size(entries);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_entry(&expansion, json_array_get(entries, i), err) ||
             (count > 1 && FAIL_IN(err, "entry %zu", i + 1));
    ok = ok && text_check_members("method", params->methods, expansion.known_methods, err) &&
         text_check_members("axis", json_keys(arena, params->axes), expansion.known_axes, err) &&
         expand_blocks(&expansion, err);
    free(expansion.blocks);
    return ok;
}
