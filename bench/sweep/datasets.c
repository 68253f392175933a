#include "sweep/datasets.h"

#include "platform/file.h"

#include <string.h>

Datasets datasets_start(const SweepParams *params) {
    Datasets datasets = {.catalog = params->catalog};
    for (size_t i = 0; i < params->dataset_count; i++)
        LIST_ADD(params->catalog->arena, datasets.opened,
                 (Opened){params->datasets[i]->name, params->datasets[i], .unused = true});
    return datasets;
}

static Texts known_names(const Datasets *datasets, const char *samples) {
    Arena *arena = datasets->catalog->arena;
    Texts known = dataset_generator_names(arena);
    Texts shipped = folder_list(arena, samples);
    LIST_EACH(name, shipped)
        if (file_exists(arena_format(arena, "%s/%s/dataset.json", samples, *name)))
            LIST_ADD(arena, known, *name);
    LIST_EACH(given, datasets->opened)
        LIST_ADD(arena, known, given->typed);
    return known;
}

const Dataset *datasets_find(Datasets *datasets, const char *name, Error *err) {
    Arena *arena = datasets->catalog->arena;
    if (dataset_generator(name))
        return dataset_generator(name);
    LIST_EACH(known, datasets->opened)
        if (strcmp(known->typed, name) == 0)
            return known->dataset;
    const char *samples = arena_format(arena, "%s/datasets", datasets->catalog->home);
    const char *path = arena_format(arena, "%s/%s", samples, name);
    /* A folder that only shares a sample's name, such as the results', must not hide the sample. */
    if (file_exists(arena_format(arena, "%s/dataset.json", name)) || !folder_exists(path))
        path = name;
    if (!folder_exists(path)) {
        texts_unknown("dataset", name, known_names(datasets, samples), err);
        return NULL;
    }
    const Dataset *set = dataset_open(arena, path, err);
    if (set)
        LIST_ADD(arena, datasets->opened, (Opened){.typed = name, .dataset = set});
    return set;
}

uint32_t datasets_take(Datasets *datasets, const Dataset *set, const uint32_t *wanted) {
    bool too_small = wanted && *wanted > set->count, noted = false;
    LIST_EACH(opened, datasets->opened)
        if (strcmp(opened->dataset->name, set->name) == 0) {
            noted |= opened->noted;
            opened->noted |= too_small;
            opened->unused = false;
        }
    if (too_small && !noted)
        note("'%s' has only %u features, so larger n take all of it", set->name,
             (unsigned)set->count);
    return wanted && !too_small ? *wanted : (uint32_t)set->count;
}

bool datasets_check(const Datasets *datasets, Error *err) {
    Arena *arena = datasets->catalog->arena;
    LIST_EACH(opened, datasets->opened) {
        const Dataset *set = opened->dataset;
        if (opened->unused)
            return FAIL(err, ERROR_USAGE,
                        "this sweep names its own datasets, so it would not use --data; add "
                        "-a dataset=%s to replace them",
                        set->name);
        /* A configuration's name tells datasets apart by name alone. */
        for (const Opened *other = datasets->opened.items; other < opened; other++)
            if (strcmp(set->name, other->dataset->name) == 0 &&
                strcmp(path_absolute(arena, set->path),
                       path_absolute(arena, other->dataset->path)) != 0)
                return FAIL(err, ERROR_USAGE,
                            "%s and %s are both called '%s'; import one with another --name",
                            set->path, other->dataset->path, set->name);
    }
    return true;
}
