/* Expands a sweep into configurations. For one thread; a finished Config is immutable. */
#pragma once

#include "sweep/catalog.h"

enum { MOST_CONFIGS = 100000 };

typedef struct {
    const Method *method;
    Job job;
    const json_t *tune;
    const char *limits_name;
    Limits limits;
    const char *name;  /* the parameters alone: the results' `config` */
    const char *group; /* equal among configurations that run on the same input */
} Config;

typedef struct {
    Config *configs;
    size_t count;
} Sweep;

/* What the command line adds to a sweep's entries, or overrides in them. */
typedef struct {
    Catalog *catalog;
    Texts methods;      /* empty for the entries' own */
    const json_t *axes; /* as an entry's: names to lists of texts */
    const char *limits; /* NULL for the entries' own */
    const Dataset *const *datasets;
    size_t dataset_count;
    uint64_t seed;
    Limits device;
} SweepParams;

/* The entries of a problem, a preset or a sweep file. All failures here are ERROR_USAGE, and all
 * results live in the catalog's arena. */
const json_t *sweep_entries(const SweepParams *params, const char *what, Error *err);

typedef struct {
    const char *name, *summary;
} Preset;
typedef LIST_OF(Preset) Presets;

Presets sweep_presets(const Catalog *catalog);

/* In the entries' order, without repeats. */
bool sweep_expand(const SweepParams *params, const json_t *entries, Sweep *sweep, Error *err);

/* Keeps every `count`th configuration, starting with number `index`, from 0. */
void sweep_shard(Sweep *sweep, uint64_t index, uint64_t count);
/* Brings each group together; groups, and configurations within them, in an order set by `seed`. */
void sweep_shuffle(Sweep *sweep, uint64_t seed);

/* "name=value" for each tunable. */
Texts config_tunables(Arena *arena, const Config *config);
/* The same for each axis, and then each tunable. */
Texts config_settings(Arena *arena, const Config *config);

/* A scene to plan for, which is loaded only if the plan needs its data. */
Scene *config_scene(const Config *config, Error *err);
/* Plans and compiles; see bundle_read and bundle_compile. A `workgroup` that no pass has is
 * ERROR_UNSUPPORTED. Thread-safe, as is config_check_effect. */
bool config_build(const Config *config, const Scene *scene, Compiler *compiler, Bundle *bundle,
                  Error *err);
/* ERROR_UNSUPPORTED where a tunable is off its default, and yet the default gives this bundle: its
 * time would be put down to a value that played no part. */
bool config_check_effect(const Config *config, const Scene *scene, Compiler *compiler,
                         const Bundle *bundle, Error *err);
