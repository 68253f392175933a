/* sort: a stable sort of 32-bit keys, alone or with 32-bit values. */
#include "base/hash.h"
#include "platform/thread.h"
#include "problem/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT, KEYS, VALUES };
enum { WORD_BITS = 32, MORTON_SIDE = 1 << 16, PREFETCH_AHEAD = 16, REFERENCE_BITS = 11 };

#define SIGN 0x80000000U
#define QUIET_NAN 0x7fc00000U

/* A given value is its pair's position times an odd number. So it uses all 32 bits, and the checker
 * can tell where a pair came from. */
#define VALUE_FACTOR 0x9e3779b1U
#define VALUE_FACTOR_INVERSE 0x0e8b2f51U

typedef enum { KEYS_DATA, KEYS_EQUAL, KEYS_SORTED, KEYS_REVERSED, KEYS_AWKWARD } Keys;
typedef enum { KEY_U32, KEY_I32, KEY_F32 } KeyType;
typedef enum { VALUES_GIVEN, VALUES_INDEX, VALUES_NONE } Values;

/* clang-format off */
static const Axis
    AXIS_KEYS = {"keys", AXIS_IS_CHOICE, "data,equal,sorted,reversed,awkward",
                 "sort keys; 'data' is each point's Morton code, or as a float its depth",
                 .traits = AXIS_UNPLANNED},
    AXIS_KEY_TYPE = {"key_type", AXIS_IS_CHOICE, "u32,i32,f32", "floats sort in IEEE total order",
                     .traits = AXIS_QUIET | AXIS_OPTIONAL},
    AXIS_KEY_BITS = {"key_bits", AXIS_IS_COUNT, "32",
                     "the bits that are compared: the lowest of a u32, the highest of the others",
                     .least = 1, .most = WORD_BITS, .traits = AXIS_QUIET | AXIS_OPTIONAL},
    AXIS_VALUES = {"values", AXIS_IS_CHOICE, "u32,index,none",
                   "what moves with a key: a given value, its position in the input, or nothing",
                   .traits = AXIS_QUIET | AXIS_OPTIONAL};
/* clang-format on */

static const BlockLayout COUNT_BLOCK = {.name = "count", .size = 32, .dynamic_only = true};

typedef struct {
    KeyType type;
    unsigned bits;
    Values values;
} Form;

static Form form_of(const Scene *scene) {
    return (Form){(KeyType)job_value(&scene->job, &AXIS_KEY_TYPE),
                  (unsigned)job_value(&scene->job, &AXIS_KEY_BITS),
                  (Values)job_value(&scene->job, &AXIS_VALUES)};
}

/* What is compared of a key, as an unsigned number. */
static uint32_t rank_of(Form form, uint32_t key) {
    if (form.type == KEY_U32)
        return key & UINT32_MAX >> (WORD_BITS - form.bits);
    return (form.type == KEY_F32 && key & SIGN ? ~key : key ^ SIGN) >> (WORD_BITS - form.bits);
}

/* The key whose rank is the highest bits of `code`. The others go where they are not compared. */
static uint32_t key_of(Form form, uint32_t code) {
    if (form.type == KEY_U32)
        return code << form.bits % WORD_BITS | code >> (WORD_BITS - form.bits);
    return form.type == KEY_F32 && !(code & SIGN) ? ~code : code ^ SIGN;
}

static bool shape(Scene *scene, Error *err) {
    (void)err;
    Values values = form_of(scene).values;
    scene_input(scene, "keys", scene->features, sizeof(uint32_t));
    if (values == VALUES_GIVEN)
        scene_input(scene, "values", scene->features, sizeof(uint32_t));
    scene_output(scene, "sorted_keys", scene->features, sizeof(uint32_t));
    if (values != VALUES_NONE)
        scene_output(scene, "sorted_values", scene->features, sizeof(uint32_t));
    return true;
}

static uint32_t spread_bits(uint32_t x) {
    x = (x | x << 8) & 0x00ff00ffU;
    x = (x | x << 4) & 0x0f0f0f0fU;
    x = (x | x << 2) & 0x33333333U;
    return (x | x << 1) & 0x55555555U;
}

static uint32_t morton_code(const Grid *grid, Point point) {
    return spread_bits(grid_column(grid, point.x)) | spread_bits(grid_row(grid, point.y)) << 1;
}

/* Along the view of a camera that stands within the bounds, so that some points lie behind it. */
static uint32_t depth_bits(Box bounds, Point point) {
    Point eye = {0.75F * bounds.min.x + 0.25F * bounds.max.x,
                 0.75F * bounds.min.y + 0.25F * bounds.max.y};
    float depth = 0.8F * (point.x - eye.x) + 0.6F * (point.y - eye.y);
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    return isnan(depth) ? QUIET_NAN : bits; /* processors differ in the NaN that they make */
}

/* With either sign: zero, the least and the largest float, infinity and NaNs, which as integers are
 * their own extremes; and as many numbers of every magnitude. */
static uint32_t awkward_key(uint64_t noise) {
    static const uint32_t SPECIAL[] = {0, 1, 0x7f7fffff, 0x7f800000, 0x7f800001, QUIET_NAN, ~SIGN};
    uint32_t choice = (noise >> 48) % (2 * COUNT_OF(SPECIAL));
    uint32_t any = (uint32_t)noise >> (noise >> 32) % WORD_BITS;
    return (choice < COUNT_OF(SPECIAL) ? SPECIAL[choice] : any) ^ ((uint32_t)(noise >> 9) & SIGN);
}

typedef struct {
    Scene *scene;
    Features features;
    Grid grid;
    Keys keys;
    Form form;
} Filling;

/* The key at `place` among n that never fall: from 0, or for signed types around it. */
static uint32_t rising_key(const Filling *filling, uint32_t place) {
    uint64_t n = filling->grid.n, ranks = UINT64_C(1) << filling->form.bits;
    uint64_t rank = n > ranks ? place * ranks / n : place;
    if (filling->form.type != KEY_U32 && n < ranks)
        rank += (ranks - n) / 2;
    return key_of(filling->form, (uint32_t)(rank << (WORD_BITS - filling->form.bits)));
}

static uint32_t key_at(const Filling *filling, uint32_t i) {
    switch (filling->keys) {
    case KEYS_EQUAL:
        return key_of(filling->form, UINT32_MAX); /* which is also what kernels tend to pad with */
    case KEYS_SORTED:
        return rising_key(filling, i);
    case KEYS_REVERSED:
        return rising_key(filling, filling->grid.n - 1 - i);
    case KEYS_AWKWARD:
        return awkward_key(random_at(filling->scene->job.seed, i));
    default:
        if (filling->form.type == KEY_F32)
            return depth_bits(filling->features.bounds, filling->features.points[i]);
        return key_of(filling->form, morton_code(&filling->grid, filling->features.points[i]));
    }
}

static void fill_slice(void *context, Slice slice) {
    const Filling *filling = context;
    SceneBuffer *buffers = filling->scene->buffers;
    uint32_t *keys = buffers[KEYS].data, *values = buffers[VALUES].data;
    for (uint32_t i = (uint32_t)slice.begin; i < slice.end; i++) {
        keys[i] = key_at(filling, i);
        if (filling->form.values == VALUES_GIVEN)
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
                     &(Filling){scene, features,
                                grid_over(features.bounds, MORTON_SIDE, MORTON_SIDE, n), keys,
                                form_of(scene)});
    free(features.points);
    return ok;
}

static void sort_by_digit(Form form, unsigned shift, uint32_t n, const uint32_t *from,
                          uint32_t *to) {
    enum { DIGITS = 1 << REFERENCE_BITS };
    uint32_t starts[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < n; i++)
        starts[(rank_of(form, from[i]) >> shift) % DIGITS + 1]++;
    for (unsigned digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (uint32_t i = 0; i < n; i++)
        to[starts[(rank_of(form, from[i]) >> shift) % DIGITS]++] = from[i];
}

/* Keys without values do not tell where they came from, so they are checked against a sort. */
static bool expect(Scene *scene, Error *err) {
    Form form = form_of(scene);
    if (form.values != VALUES_NONE)
        return true;
    uint32_t n = scene->job.n;
    uint32_t *sorted = scene->reference = arena_allocate_data(&scene->arena, n, sizeof n, err);
    uint32_t *spare = sorted ? allocate_data(n, sizeof n, err) : NULL;
    if (!spare)
        return false;
    sort_by_digit(form, 0, n, scene->buffers[KEYS].data, sorted);
    sort_by_digit(form, REFERENCE_BITS, n, sorted, spare);
    sort_by_digit(form, 2 * REFERENCE_BITS, n, spare, sorted);
    free(spare);
    return true;
}

#define BAD_ORDER \
    "a digit pass that is missing or not stable, a wrong scan, or keys compared as another type"

static bool check_keys(const Scene *scene, const uint32_t *sorted_keys, Error *err) {
    const uint32_t *expected = scene->reference;
    for (uint32_t slot = 0; slot < scene->job.n; slot++)
        if (sorted_keys[slot] != expected[slot])
            return FAIL(err, ERROR_WRONG, "sorted_keys[%u] is %u, expected %u; likely cause: %s",
                        slot, sorted_keys[slot], expected[slot],
                        sorted_keys[slot] == POISON ? "nothing was written there" : BAD_ORDER);
    return true;
}

typedef struct {
    uint32_t n;
    Form form;
    const uint32_t *keys, *sorted_keys, *sorted_values;
    uint64_t first_bad[MOST_SLICES];
} Checking;

static uint32_t origin_of(const Checking *checking, uint64_t slot) {
    return checking->sorted_values[slot] *
           (checking->form.values == VALUES_GIVEN ? VALUE_FACTOR_INVERSE : 1);
}

static bool is_input_pair(const Checking *checking, uint64_t slot) {
    uint32_t origin = origin_of(checking, slot);
    return origin < checking->n && checking->keys[origin] == checking->sorted_keys[slot];
}

static uint64_t order_of(const Checking *checking, uint64_t slot) {
    return (uint64_t)rank_of(checking->form, checking->sorted_keys[slot]) << WORD_BITS |
           origin_of(checking, slot);
}

/* n input pairs in strictly rising order of rank and position are the stable sort. */
static void check_slice(void *context, Slice slice) {
    Checking *checking = context;
    for (uint64_t slot = slice.begin; slot < slice.end; slot++) {
        uint32_t ahead = origin_of(checking, MIN(slot + PREFETCH_AHEAD, slice.end - 1));
        __builtin_prefetch(&checking->keys[MIN(ahead, checking->n)]);
        if (!is_input_pair(checking, slot) ||
            (slot && order_of(checking, slot - 1) >= order_of(checking, slot))) {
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
    if (rank_of(checking->form, before) > rank_of(checking->form, key))
        return FAIL(err, ERROR_WRONG,
                    "sorted_keys[%u] is %u, which belongs before %u; likely cause: " BAD_ORDER,
                    slot, key, before);
    return FAIL(err, ERROR_WRONG,
                "sorted_values[%u] comes from input %u, expected one after %u; likely cause: equal "
                "keys did not keep input order",
                slot, origin_of(checking, slot), origin_of(checking, slot - 1));
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    Form form = form_of(scene);
    void *const *outputs = output->buffers + VALUES + (form.values == VALUES_GIVEN);
    if (form.values == VALUES_NONE)
        return check_keys(scene, outputs[0], err);
    Checking checking = {.n = scene->job.n,
                         .form = form,
                         .keys = scene->buffers[KEYS].data,
                         .sorted_keys = outputs[0],
                         .sorted_values = outputs[1]};
    parallel_for(checking.n, check_slice, &checking);
    for (unsigned slice = 0; slice < MOST_SLICES; slice++)
        if (checking.first_bad[slice])
            return explain(&checking, (uint32_t)(checking.first_bad[slice] - 1), err);
    return true;
}

const Problem PROBLEM_SORT = {
    .name = "sort",
    .summary = "Sort 32-bit keys and their values, keeping equal keys in order",
    .axes = AXES(&AXIS_N, &AXIS_DATASET, &AXIS_ORDER, &AXIS_KEYS, &AXIS_KEY_TYPE, &AXIS_KEY_BITS,
                 &AXIS_VALUES),
    .block = &COUNT_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
};
