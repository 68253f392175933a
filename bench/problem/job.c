#include "problem/job.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define AT(field) offsetof(Job, field)

const Axis AXES[AXIS_COUNT] = {
    [AXIS_N] = {"n", AXIS_IS_COUNT, AT(n), 0, MOST_FEATURES, "4M",
                "features; 256K on a CPU driver, and all of a real dataset"},
    [AXIS_TILES] = {"tiles", AXIS_IS_GRID, AT(cols), 1, MOST_TILES, "1024",
                    "WxH, or a count laid out as the squarest grid"},
    [AXIS_SURVIVAL] = {"survival", AXIS_IS_NUMBER, AT(survival), 0, 1, "0.5",
                       "the share that passes every predicate"},
    [AXIS_DATASET] = {"dataset", AXIS_IS_DATASET, AT(dataset), 0, 0, "uniform",
                      "uniform, clustered, hotspot, edges, or a real set's name or folder"},
    [AXIS_ORDER] = {"order", AXIS_IS_CHOICE, AT(order), 0, 0, "given,shuffled,tiled",
                    "the order of the input"},
    [AXIS_KEYS] = {"keys", AXIS_IS_CHOICE, AT(keys), 0, 0, "data,equal,sorted,reversed",
                   "sort keys; 'data' is each point's Morton code"},
    [AXIS_BOX] = {"box", AXIS_IS_NUMBER, AT(box), 0, MOST_TILES, "0.5",
                  "the side of a box, in tiles"},
    [AXIS_VERTICES] = {"vertices", AXIS_IS_COUNT, AT(vertices), 3, 4096, "64",
                       "corners of the query polygon"},
    [AXIS_LAYERS] = {"layers", AXIS_IS_COUNT, AT(layers), 1, 1024, "1",
                     "levels of detail or time steps, along the dispatch's z"},
    [AXIS_CAPACITY] = {"capacity", AXIS_IS_NUMBER, AT(capacity), 0, 1, "0.25",
                       "room in the first output, as a share of n"},
    [AXIS_CHUNK] = {"chunk", AXIS_IS_COUNT, AT(chunk), 0, MOST_FEATURES, "64K",
                    "features appended"},
    [AXIS_MAX_N] = {"max_n", AXIS_IS_COUNT, AT(max_n), 0, MOST_FEATURES, "auto",
                    "the largest count that the plan is for; by default n"},
    [AXIS_MAX_TILES] = {"max_tiles", AXIS_IS_COUNT, AT(max_tiles), 1, MOST_TILES, "auto",
                        "the most tiles that the plan is for; by default tiles"},
    [AXIS_MAX_ENTRIES] = {"max_entries", AXIS_IS_COUNT, AT(max_entries), 0, GIB, "auto",
                          "the length of binned; by default what the data needs, times max_n / n"},
    [AXIS_CACHE] = {"cache", AXIS_IS_CHOICE, AT(cache), 0, 0, "cold,hot",
                    "whether the cache is evicted before each sample"},
    [AXIS_REPEATS] = {"repeats", AXIS_IS_COUNT, AT(repeats), 0, 10000, "0",
                      "further verified runs, whose outputs are compared with each other"},
};

AxisId axis_find(const char *name) {
    AxisId axis = 0;
    while (axis < AXIS_COUNT && strcmp(AXES[axis].name, name) != 0)
        axis++;
    return axis;
}

static void *field_of(const Job *job, AxisId axis) {
    return (char *)job + AXES[axis].offset;
}

static bool is_automatic(const Job *job, AxisId axis) {
    return AXES[axis].kind == AXIS_IS_COUNT && *(const uint32_t *)field_of(job, axis) == AUTOMATIC;
}

void job_set_tiles(Job *job, uint32_t tiles) {
    for (job->rows = (uint32_t)sqrt(tiles); tiles % job->rows; job->rows--)
        continue;
    job->cols = tiles / job->rows;
}

static bool read_count(const Axis *axis, const char *text, uint32_t *field, Error *err) {
    uint64_t count;
    if (strcmp(text, "auto") == 0 && strcmp(axis->initial, text) == 0) {
        *field = AUTOMATIC;
        return true;
    }
    if (!text_to_count(text, (uint64_t)axis->most, &count, err))
        return false;
    *field = (uint32_t)count;
    return (double)count >= axis->least ||
           FAIL(err, ERROR_USAGE, "%s is below the least, %g", text, axis->least);
}

static bool read_grid(Arena *arena, const char *text, Job *job, Error *err) {
    const Axis *axis = &AXES[AXIS_TILES];
    const char *cross = strpbrk(text, "xX");
    uint32_t cols, rows;
    if (cross) {
        if (!read_count(axis, arena_format(arena, "%.*s", (int)(cross - text), text), &cols, err) ||
            !read_count(axis, cross + 1, &rows, err))
            return false;
        if ((uint64_t)cols * rows > MOST_TILES)
            return FAIL(err, ERROR_USAGE, "%s is past the limit of %.0f", text, axis->most);
    } else {
        if (!read_count(axis, text, &cols, err))
            return false;
        job_set_tiles(job, cols);
        return true;
    }
    job->cols = cols;
    job->rows = rows;
    return true;
}

static bool read_choice(Arena *arena, const Axis *axis, const char *text, uint32_t *field,
                        Error *err) {
    const json_t *choices = text_split(arena, axis->initial, ',');
    for (*field = 0; *field < json_array_size(choices); ++*field)
        if (strcmp(json_text_at(choices, *field), text) == 0)
            return true;
    return text_unknown("value", text, choices, err);
}

bool job_set(Job *job, AxisId id, const char *text, Error *err) {
    Arena arena = {0};
    const Axis *axis = &AXES[id];
    void *field = field_of(job, id);
    bool ok = axis->kind == AXIS_IS_GRID     ? read_grid(&arena, text, job, err)
              : axis->kind == AXIS_IS_CHOICE ? read_choice(&arena, axis, text, field, err)
              : axis->kind == AXIS_IS_COUNT
                  ? read_count(axis, text, field, err)
                  : text_to_number(text, axis->least, axis->most, field, err);
    arena_free(&arena);
    return ok || FAIL_IN(err, "axis %s", axis->name);
}

Job job_default(void) {
    Error never;
    Job job = {.dataset = dataset_generator(AXES[AXIS_DATASET].initial)};
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        if (AXES[axis].kind != AXIS_IS_CHOICE && AXES[axis].kind != AXIS_IS_DATASET)
            job_set(&job, axis, AXES[axis].initial, &never);
    return job;
}

const char *job_text(Arena *arena, const Job *job, AxisId axis) {
    const void *field = field_of(job, axis);
    switch (AXES[axis].kind) {
    case AXIS_IS_COUNT:
        return is_automatic(job, axis) ? "auto"
                                       : arena_format(arena, "%u", *(const uint32_t *)field);
    case AXIS_IS_NUMBER:
        return arena_format(arena, "%.15g", *(const double *)field);
    case AXIS_IS_CHOICE:
        return json_text_at(text_split(arena, AXES[axis].initial, ','), *(const uint32_t *)field);
    case AXIS_IS_GRID:
        return arena_format(arena, "%ux%u", job->cols, job->rows);
    default:
        return job->dataset->name;
    }
}

json_t *job_settings(Arena *arena, const Job *job, unsigned axes) {
    json_t *settings = arena_json(arena, json_array());
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        if (axes >> axis & 1 && !is_automatic(job, axis))
            json_append_text(settings, arena_format(arena, "%s=%s", AXES[axis].name,
                                                    job_text(arena, job, axis)));
    return settings;
}

Job job_largest(const Job *job) {
    Job largest = *job;
    if (job->max_n != AUTOMATIC)
        largest.n = job->max_n;
    if (job->max_tiles != AUTOMATIC)
        job_set_tiles(&largest, job->max_tiles);
    return largest;
}

json_t *job_table(const Job *job, unsigned axes, bool dynamic) {
    Job largest = job_largest(job);
    job = dynamic ? &largest : job;
    json_t *table = json_object();
    axes &= ~(AXIS(MAX_N) | AXIS(MAX_TILES) | AXIS(MAX_ENTRIES));
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++) {
        if (!(axes >> axis & 1))
            continue;
        const void *field = field_of(job, axis);
        if (AXES[axis].kind == AXIS_IS_COUNT)
            json_set_count(table, AXES[axis].name, *(const uint32_t *)field);
        if (AXES[axis].kind == AXIS_IS_NUMBER)
            json_set_number(table, AXES[axis].name, *(const double *)field);
    }
    if (axes & AXIS(TILES))
        json_set_count(table, "tiles", (uint64_t)job->cols * job->rows);
    if (axes & AXIS(TILES) && !dynamic) {
        json_set_count(table, "cols", job->cols);
        json_set_count(table, "rows", job->rows);
    }
    return table;
}
