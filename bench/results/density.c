#include "results/density.h"

#include "base/json.h"
#include "base/texts.h"
#include "platform/file.h"

#include <inttypes.h>
#include <string.h>

#define MOST_SAMPLED (256 * KIB)
enum { SIDE = 64 };

static json_t *source_bounds(const Dataset *set, Box bounds) {
    const json_t *origin = json_object_get(set->description, "origin");
    double x = json_number_value(json_array_get(origin, 0)),
           y = json_number_value(json_array_get(origin, 1));
    return json_pack("[f, f, f, f]", x + bounds.min.x, y + bounds.min.y, x + bounds.max.x,
                     y + bounds.max.y);
}

static json_t *picture_of(Arena *arena, const Job *job, Error *err) {
    const Dataset *set = job->dataset;
    FeatureQuery query = {
        .dataset = set,
        .seed = job->seed,
        .n = (uint32_t)(set->kind == DATASET_FOLDER ? MIN(set->count, MOST_SAMPLED) : MOST_SAMPLED),
        .cols = job->cols,
        .rows = job->rows};
    Features features = {.points = arena_allocate(arena, query.n, sizeof(Point))};
    if (!features_read(&query, &features, err))
        return NULL;
    Grid grid = grid_over(features.bounds, SIDE, SIDE, query.n);
    uint32_t cells[SIDE * SIDE] = {0};
    for (uint32_t i = 0; i < query.n; i++)
        cells[grid_tile(&grid, features.points[i])] +=
            box_holds(features.bounds, features.points[i]);
    json_t *counts = json_array();
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        json_array_append_new(counts, json_integer(cells[i]));
    return json_pack("{s:i, s:o, s:o}", "side", SIDE, "bounds", source_bounds(set, features.bounds),
                     "counts", counts);
}

bool density_write(const char *folder, const Sweep *sweep, bool resume, Error *err) {
    Arena arena = {0};
    const char *path = arena_format(&arena, "%s/density.json", folder);
    json_t *pictures = arena_json(&arena, json_object());
    if (resume)
        json_object_update(pictures, arena_json(&arena, json_load_file(path, 0, NULL)));
    Texts drawn = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < sweep->count; i++) {
        const Job *job = &sweep->configs[i].job;
        const char *name = job->dataset->name;
        if (texts_has(drawn, name) || job_has_own_data(job, sweep->configs[i].method->problem))
            continue;
        LIST_ADD(&arena, drawn, name);
        Arena points = {0};
        json_t *picture = picture_of(&points, job, err), *other = json_object_get(pictures, name);
        if (job->dataset->kind == DATASET_FOLDER && other && !json_equal(other, picture))
            name = arena_format(&arena, "%s#%016" PRIx64, name, job->dataset->hash);
        ok = json_object_set_new(pictures, name, picture) == 0;
        arena_free(&points);
    }
    const char *text = arena_adopt(&arena, json_dumps(pictures, JSON_COMPACT));
    ok = ok && file_replace(path, text, strlen(text), err);
    arena_free(&arena);
    return ok;
}
