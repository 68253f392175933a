#include "data/dataset.h"

#include "base/hash.h"
#include "base/text.h"
#include "platform/file.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const Dataset GENERATORS[] = {
    {.kind = DATASET_UNIFORM, .name = "uniform"},
    {.kind = DATASET_CLUSTERED, .name = "clustered"},
    {.kind = DATASET_HOTSPOT, .name = "hotspot"},
    {.kind = DATASET_EDGES, .name = "edges"},
};

const Dataset *dataset_generator(const char *name) {
    for (size_t i = 0; i < COUNT_OF(GENERATORS); i++)
        if (strcmp(GENERATORS[i].name, name) == 0)
            return &GENERATORS[i];
    return NULL;
}

Texts dataset_generator_names(Arena *arena) {
    Texts names = {0};
    for (size_t i = 0; i < COUNT_OF(GENERATORS); i++)
        LIST_ADD(arena, names, GENERATORS[i].name);
    return names;
}

/* An array is optional if there is a flag for whether it is `present`. */
static bool check_array(Arena *arena, Dataset *set, const char *name, uint64_t stride,
                        bool *present, Error *err) {
    const char *path = arena_format(arena, "%s/%s", set->path, name);
    if (present && !(*present = file_exists(path)))
        return true;
    Mapping mapping;
    if (!file_map(path, &mapping, err))
        return false;
    uint64_t size = mapping.size;
    if (size == set->count * stride)
        set->hash = hash_bytes(set->hash, mapping.bytes, size);
    file_unmap(&mapping);
    return size == set->count * stride ||
           FAIL(err, ERROR_USAGE,
                "%s has %" PRIu64 " bytes, but %" PRIu64 " features need %" PRIu64, path, size,
                set->count, set->count * stride);
}

/* The importer stores a point by the same arithmetic, so those on the bulk's edge stay on it. */
static bool read_bulk(Dataset *set, const char *path, Error *err) {
    const json_t *bulk = json_object_get(set->description, "bulk");
    const json_t *origin = json_object_get(set->description, "origin");
    if (!bulk || json_is_null(bulk))
        return true;
    float edges[4];
    bool ok = json_array_size(bulk) == COUNT_OF(edges);
    for (size_t i = 0; ok && i < COUNT_OF(edges); i++) {
        const json_t *given = json_array_get(bulk, i);
        double edge = json_number_value(given) - json_number_value(json_array_get(origin, i % 2));
        ok = json_is_number(given) && fabs(edge) <= FLT_MAX;
        edges[i] = ok ? (float)edge : 0;
    }
    if (!ok || edges[0] > edges[2] || edges[1] > edges[3])
        return FAIL(err, ERROR_USAGE, "%s: bulk must be [min x, min y, max x, max y]", path);
    set->has_bulk = true;
    set->bulk = (Box){{edges[0], edges[1]}, {edges[2], edges[3]}};
    set->hash = hash_bytes(set->hash, edges, sizeof edges);
    return true;
}

static bool read_description(Arena *arena, Dataset *set, Error *err) {
    size_t size;
    json_error_t syntax;
    const char *path = arena_format(arena, "%s/dataset.json", set->path);
    if (!file_exists(path))
        return FAIL(err, ERROR_USAGE, "%s is not a dataset folder: it has no dataset.json",
                    set->path);
    const char *text = file_read(arena, path, 16 * MIB, &size, err);
    if (!text)
        return false;
    text = text_after_mark(text, &size);
    set->description = arena_json(arena, json_loadb(text, size, 0, &syntax));
    if (!set->description)
        return FAIL(err, ERROR_USAGE, "%s:%d: %s", path, syntax.line, syntax.text);
    if (json_get_number(set->description, "format") != DATASET_FORMAT)
        return FAIL(err, ERROR_USAGE, "%s: this version reads only format %d", path,
                    DATASET_FORMAT);
    if (!json_whole(json_object_get(set->description, "count"), MOST_FEATURES, &set->count))
        return FAIL(err, ERROR_USAGE,
                    "%s: count must be a whole number up to the limit of %" PRIu64, path,
                    MOST_FEATURES);
    const char *name = json_get_text(set->description, "name");
    set->name = text_printable(arena, *name ? name : path_name(path_absolute(arena, set->path)));
    if (dataset_generator(set->name)) /* or its rows would pass for the generator's */
        set->name = arena_format(arena, "%s-data", set->name);
    return read_bulk(set, path, err);
}

bool dataset_is_folder(Arena *arena, const char *path) {
    return file_exists(arena_format(arena, "%s/dataset.json", path)) ||
           file_exists(arena_format(arena, "%s/points.f32", path));
}

const Dataset *dataset_open(Arena *arena, const char *path, Error *err) {
    Dataset *set = arena_allocate(arena, 1, sizeof *set);
    *set = (Dataset){.kind = DATASET_FOLDER, .path = path};
    bool ok = read_description(arena, set, err) &&
              check_array(arena, set, "points.f32", 2 * sizeof(float), NULL, err) &&
              check_array(arena, set, "boxes.f32", 4 * sizeof(float), &set->has_boxes, err) &&
              check_array(arena, set, "attrs.u32", sizeof(uint32_t), &set->has_attrs, err) &&
              check_array(arena, set, "heights.f32", sizeof(float), &set->has_heights, err);
    return ok ? set : NULL;
}
