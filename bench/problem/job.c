#include "problem/job.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define AT(member) .field = offsetof(Job, member)
#define AUTO "auto"

enum { DATA = AXIS_HAS_COLUMN | AXIS_UNPLANNED, MEASURING = DATA | AXIS_MEASURES };

/* clang-format off */
const Axis
    AXIS_N = {"n", AXIS_IS_COUNT, "4M", "features; 256K on a CPU driver, and all of a real dataset",
              .most = MOST_FEATURES, .traits = AXIS_HAS_COLUMN, AT(n)},
    AXIS_TILES = {"tiles", AXIS_IS_GRID, "1024", "WxH, or a count laid out as the squarest grid",
                  .least = 1, .most = MOST_TILES, .traits = AXIS_HAS_COLUMN},
    AXIS_SURVIVAL = {"survival", AXIS_IS_NUMBER, "0.5", "the share that passes every predicate",
                     .most = 1, .traits = AXIS_HAS_COLUMN},
    AXIS_DATASET = {"dataset", AXIS_IS_DATASET, "uniform",
                    "uniform, clustered, hotspot, edges, or a real set's name or folder",
                    .traits = DATA},
    AXIS_ORDER = {"order", AXIS_IS_CHOICE, "given,shuffled,tiled", "the order of the input",
                  .traits = DATA, AT(order)},
    AXIS_MAX_N = {"max_n", AXIS_IS_COUNT, AUTO, "the largest count to plan for; by default n",
                  .most = MOST_FEATURES, .traits = AXIS_UNPLANNED | AXIS_QUIET, AT(max_n)},
    AXIS_MAX_TILES = {"max_tiles", AXIS_IS_COUNT, AUTO,
                      "the most tiles to plan for; by default tiles", .least = 1,
                      .most = MOST_TILES, .traits = AXIS_UNPLANNED | AXIS_QUIET, AT(max_tiles)},
    AXIS_CACHE = {"cache", AXIS_IS_CHOICE, "cold,hot",
                  "whether the cache is evicted before each sample",
                  .traits = MEASURING, AT(cache)},
    AXIS_REPEATS = {"repeats", AXIS_IS_COUNT, "0",
                    "further verified runs, whose outputs are compared with each other",
                    .most = 10000, .traits = MEASURING | AXIS_QUIET, AT(repeats)};
/* clang-format on */

/* A later one comes first, so copies of a job can share the rest. */
struct Setting {
    const struct Setting *next;
    const Axis *axis;
    double value;
};

static bool read_count(const Axis *axis, const char *text, double *value, Error *err) {
    uint64_t count = AUTOMATIC;
    bool automatic = strcmp(text, AUTO) == 0 && strcmp(axis->initial, AUTO) == 0;
    if (!automatic && !text_to_count(text, (uint64_t)axis->most, &count, err))
        return false;
    *value = (double)count;
    return *value >= axis->least ||
           FAIL(err, ERROR_USAGE, "%s is below the least, %g", text, axis->least);
}

static bool read_choice(const Axis *axis, const char *text, double *value, Error *err) {
    Arena arena = {0};
    Texts choices = texts_split(&arena, axis->initial, ',');
    size_t index = 0;
    while (index < choices.count && strcmp(choices.items[index], text) != 0)
        index++;
    *value = (double)index;
    bool ok = index < choices.count || texts_unknown("value", text, choices, err);
    arena_free(&arena);
    return ok;
}

static bool read_value(const Axis *axis, const char *text, double *value, Error *err) {
    return axis->kind == AXIS_IS_CHOICE ? read_choice(axis, text, value, err)
           : axis->kind == AXIS_IS_NUMBER
               ? text_to_number(text, axis->least, axis->most, value, err)
               : read_count(axis, text, value, err);
}

static double default_of(const Axis *axis) {
    Error never;
    double value = 0;
    if (axis->kind != AXIS_IS_CHOICE)
        read_value(axis, axis->initial, &value, &never);
    return value;
}

Job job_over(Axes axes) {
    Job job = {.axes = axes,
               .max_n = AUTOMATIC,
               .max_tiles = AUTOMATIC,
               .dataset = dataset_generator(AXIS_DATASET.initial)};
    job_put_tiles(&job, (uint32_t)default_of(&AXIS_TILES));
    LIST_EACH(axis, axes)
        if ((*axis)->field)
            job_put(NULL, &job, *axis, default_of(*axis));
    return job;
}

const Axis *job_axis(const Job *job, const char *name) {
    LIST_EACH(axis, job->axes)
        if (strcmp((*axis)->name, name) == 0)
            return *axis;
    return NULL;
}

double job_value(const Job *job, const Axis *axis) {
    if (axis->field)
        return *(const uint32_t *)((const char *)job + axis->field);
    for (const struct Setting *setting = job->settings; setting; setting = setting->next)
        if (setting->axis == axis)
            return setting->value;
    return default_of(axis);
}

bool job_is_default(const Job *job, const Axis *axis) {
    if (axis->kind == AXIS_IS_DATASET)
        return job->dataset == dataset_generator(axis->initial);
    return job_value(job, axis) == default_of(axis);
}

void job_put(Arena *arena, Job *job, const Axis *axis, double value) {
    if (axis->field) {
        *(uint32_t *)((char *)job + axis->field) = (uint32_t)value;
        return;
    }
    struct Setting *setting = arena_allocate(arena, 1, sizeof *setting);
    *setting = (struct Setting){job->settings, axis, value};
    job->settings = setting;
}

void job_put_tiles(Job *job, uint32_t tiles) {
    for (job->rows = (uint32_t)sqrt(tiles); tiles % job->rows; job->rows--)
        continue;
    job->cols = tiles / job->rows;
}

static bool read_grid(Arena *arena, Job *job, const Axis *axis, const char *text, Error *err) {
    size_t cross = strcspn(text, "xX");
    double cols, rows = 1;
    if (!read_count(axis, arena_format(arena, "%.*s", (int)cross, text), &cols, err) ||
        (text[cross] && !read_count(axis, text + cross + 1, &rows, err)))
        return false;
    if (cols * rows > axis->most)
        return FAIL(err, ERROR_USAGE, "%s is past the limit of %.0f", text, axis->most);
    job->cols = (uint32_t)cols;
    job->rows = (uint32_t)rows;
    if (!text[cross])
        job_put_tiles(job, job->cols);
    return true;
}

bool job_read(Arena *arena, Job *job, const Axis *axis, const char *text, Error *err) {
    double value;
    if (axis->kind == AXIS_IS_GRID)
        return read_grid(arena, job, axis, text, err) || FAIL_IN(err, "axis %s", axis->name);
    if (!read_value(axis, text, &value, err))
        return FAIL_IN(err, "axis %s", axis->name);
    job_put(arena, job, axis, value);
    return true;
}

const char *job_text(Arena *arena, const Job *job, const Axis *axis) {
    if (axis->kind == AXIS_IS_GRID)
        return arena_format(arena, "%ux%u", job->cols, job->rows);
    if (axis->kind == AXIS_IS_DATASET)
        return job->dataset->name;
    double value = job_value(job, axis);
    if (axis->kind == AXIS_IS_CHOICE)
        return texts_split(arena, axis->initial, ',').items[(size_t)value];
    return value == AUTOMATIC && strcmp(axis->initial, AUTO) == 0
               ? AUTO
               : arena_format(arena, "%.15g", value);
}

Texts job_settings(Arena *arena, const Job *job, unsigned without) {
    Texts settings = {0};
    LIST_EACH(each, job->axes) {
        const Axis *axis = *each;
        bool unsaid = axis->traits & AXIS_QUIET && job_is_default(job, axis);
        if (!unsaid && !(axis->traits & without))
            LIST_ADD(arena, settings,
                     arena_format(arena, "%s=%s", axis->name, job_text(arena, job, axis)));
    }
    return settings;
}

Job job_largest(const Job *job) {
    Job largest = *job;
    if (job->max_n != AUTOMATIC)
        largest.n = job->max_n;
    if (job->max_tiles != AUTOMATIC)
        job_put_tiles(&largest, job->max_tiles);
    return largest;
}

json_t *job_table(Arena *arena, const Job *job, bool dynamic) {
    Job seen = dynamic ? job_largest(job) : *job;
    json_t *table = arena_json(arena, json_object());
    LIST_EACH(each, seen.axes) {
        const Axis *axis = *each;
        if (axis->traits & AXIS_UNPLANNED)
            continue;
        if (axis->kind == AXIS_IS_COUNT)
            json_set_count(table, axis->name, (uint64_t)job_value(&seen, axis));
        else if (axis->kind == AXIS_IS_NUMBER)
            json_set_number(table, axis->name, job_value(&seen, axis));
        else if (axis->kind == AXIS_IS_CHOICE)
            json_set_text(table, axis->name, job_text(arena, &seen, axis));
        else
            json_set_count(table, axis->name, (uint64_t)seen.cols * seen.rows);
        if (axis->kind == AXIS_IS_GRID && !dynamic) {
            json_set_count(table, "cols", seen.cols);
            json_set_count(table, "rows", seen.rows);
        }
    }
    return table;
}
