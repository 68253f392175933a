/* sort: a stable sort of 32-bit keys with 32-bit values. */
#include "platform/thread.h"
#include "problem/problem.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { COUNT, KEYS, VALUES, SORTED_KEYS, SORTED_VALUES };
enum { MORTON_SIDE = 1 << 16, PREFETCH_AHEAD = 16 };

/* A value is its pair's position times an odd number. So it uses all 32 bits, and the checker can
 * tell where a pair came from. */
#define VALUE_FACTOR 0x9e3779b1U
#define VALUE_FACTOR_INVERSE 0x0e8b2f51U

typedef enum { KEYS_DATA, KEYS_EQUAL, KEYS_SORTED, KEYS_REVERSED } Keys;

static const Axis AXIS_KEYS = {"keys", AXIS_IS_CHOICE, "data,equal,sorted,reversed",
                               "sort keys; 'data' is each point's Morton code",
                               .traits = AXIS_UNPLANNED};

static const BlockLayout COUNT_BLOCK = {.name = "count", .size = 32, .dynamic_only = true};

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "keys", scene->features, sizeof(uint32_t));
    scene_input(scene, "values", scene->features, sizeof(uint32_t));
    scene_output(scene, "sorted_keys", scene->features, sizeof(uint32_t));
    scene_output(scene, "sorted_values", scene->features, sizeof(uint32_t));
    return true;
}

static uint32_t spread_bits(uint32_t x) {
    x = (x | x << 8) & 0x00ff00ffU;
    x = (x | x << 4) & 0x0f0f0f0fU;
    x = (x | x << 2) & 0x33333333U;
    return (x | x << 1) & 0x55555555U;
}

typedef struct {
    Scene *scene;
    const Point *points;
    Grid grid;
    Keys keys;
} Filling;

static uint32_t key_at(const Filling *filling, uint32_t i) {
    switch (filling->keys) {
    case KEYS_EQUAL:
        return UINT32_MAX; /* which is also what kernels tend to pad with */
    case KEYS_SORTED:
        return i;
    case KEYS_REVERSED:
        return filling->grid.n - 1 - i;
    default:
        return spread_bits(grid_column(&filling->grid, filling->points[i].x)) |
               spread_bits(grid_row(&filling->grid, filling->points[i].y)) << 1;
    }
}

static void fill_slice(void *context, Slice slice) {
    const Filling *filling = context;
    uint32_t *keys = filling->scene->buffers[KEYS].data,
             *values = filling->scene->buffers[VALUES].data;
    for (uint32_t i = (uint32_t)slice.begin; i < slice.end; i++) {
        keys[i] = key_at(filling, i);
        values[i] = i * VALUE_FACTOR;
    }
}

static bool fill(Scene *scene, Error *err) {
    uint32_t n = scene->job.n;
    Features features = {.points = allocate_data(n, sizeof(Point), err)};
    bool ok = features.points && scene_features(scene, 1, &features, err);
    Keys keys = scene->is_variant ? KEYS_DATA : (Keys)job_value(&scene->job, &AXIS_KEYS);
    if (ok)
        parallel_for(n, fill_slice,
                     &(Filling){scene, features.points,
                                grid_over(features.bounds, MORTON_SIDE, MORTON_SIDE, n), keys});
    free(features.points);
    return ok;
}

typedef struct {
    uint32_t n;
    const uint32_t *keys, *sorted_keys, *sorted_values;
    uint64_t first_bad[MOST_SLICES];
} Checking;

static uint32_t origin_of(const Checking *checking, uint64_t slot) {
    return checking->sorted_values[slot] * VALUE_FACTOR_INVERSE;
}

static bool is_input_pair(const Checking *checking, uint64_t slot) {
    uint32_t origin = origin_of(checking, slot);
    return origin < checking->n && checking->keys[origin] == checking->sorted_keys[slot];
}

static uint64_t rank_of(const Checking *checking, uint64_t slot) {
    return (uint64_t)checking->sorted_keys[slot] << 32 | origin_of(checking, slot);
}

/* n input pairs in strictly rising order of key and position are the stable sort. */
static void check_slice(void *context, Slice slice) {
    Checking *checking = context;
    for (uint64_t slot = slice.begin; slot < slice.end; slot++) {
        uint32_t ahead = origin_of(checking, MIN(slot + PREFETCH_AHEAD, slice.end - 1));
        __builtin_prefetch(&checking->keys[MIN(ahead, checking->n)]);
        if (!is_input_pair(checking, slot) ||
            (slot && rank_of(checking, slot - 1) >= rank_of(checking, slot))) {
            checking->first_bad[slice.index] = slot + 1;
            return;
        }
    }
}

static bool explain(const Checking *checking, uint32_t slot, Error *err) {
    uint32_t key = checking->sorted_keys[slot], value = checking->sorted_values[slot];
    if (!is_input_pair(checking, slot))
        return FAIL(
            err, ERROR_WRONG,
            "sorted_keys[%u] is %u with value %u, expected a pair from the input; likely cause: %s",
            slot, key, value,
            key == POISON || value == POISON
                ? "nothing was written there"
                : "keys and values moved apart, or the slot is left from the previous frame");
    uint32_t before = checking->sorted_keys[slot - 1];
    if (before > key)
        return FAIL(
            err, ERROR_WRONG,
            "sorted_keys[%u] is %u, expected at least %u; likely cause: a digit pass that is "
            "missing or not stable, or a wrong scan",
            slot, key, before);
    return FAIL(err, ERROR_WRONG,
                "sorted_values[%u] comes from input %u, expected one after %u; likely cause: equal "
                "keys did not keep input order",
                slot, origin_of(checking, slot), origin_of(checking, slot - 1));
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    Checking checking = {.n = scene->job.n,
                         .keys = scene->buffers[KEYS].data,
                         .sorted_keys = output->buffers[SORTED_KEYS],
                         .sorted_values = output->buffers[SORTED_VALUES]};
    parallel_for(checking.n, check_slice, &checking);
    for (unsigned slice = 0; slice < MOST_SLICES; slice++)
        if (checking.first_bad[slice])
            return explain(&checking, (uint32_t)(checking.first_bad[slice] - 1), err);
    return true;
}

const Problem PROBLEM_SORT = {
    .name = "sort",
    .summary = "Sort 32-bit pairs, keeping equal keys in order",
    .axes = AXES(&AXIS_N, &AXIS_DATASET, &AXIS_ORDER, &AXIS_KEYS),
    .block = &COUNT_BLOCK,
    .shape = shape,
    .fill = fill,
    .check = check,
};
