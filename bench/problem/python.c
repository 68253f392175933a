#include "problem/python.h"

#include "base/hash.h"
#include "base/json.h"
#include "platform/thread.h"
#include "problem/interpreter.h"

#include <float.h>

typedef struct {
    Problem problem;
    Interpreter *interpreter;
} PythonProblem;

/* A scene's `reference`. Its memory holds the dataset's arrays, the inputs and room for outputs. */
typedef struct {
    const Scene *owner;
    Frame frame;
    const Dataset *dataset;
    json_t *job, *data;
    const json_t *buffers; /* as Python describes them, in the scene's order */
    Lock *checking;        /* for that room */
} Arrays;

static const Axis AXIS_REAL_DATASET = {"dataset", AXIS_IS_DATASET, "uniform",
                                       "for a problem.py that makes its own input: a real set",
                                       .traits = AXIS_HAS_COLUMN | AXIS_UNPLANNED | AXIS_QUIET};

static const PythonProblem *python_of(const Scene *scene) {
    return (const PythonProblem *)scene->problem;
}

static void release_arrays(const Scene *scene, Arrays *arrays) {
    interpreter_forget(python_of(scene)->interpreter, &arrays->frame);
    lock_destroy(&arrays->checking);
}

/* Lays an array of `width` words a feature out at `*size`, and returns where. */
static uint64_t add_array(json_t *list, const char *name, const char *dtype, uint32_t n, int width,
                          uint64_t *size) {
    uint64_t offset = *size;
    json_t *shape =
        width > 1 ? json_pack("[I, i]", (json_int_t)n, width) : json_pack("[I]", (json_int_t)n);
    json_array_append_new(list,
                          json_pack("{s:s, s:s, s:s, s:o, s:I}", "name", name, "role", "data",
                                    "dtype", dtype, "shape", shape, "offset", (json_int_t)offset));
    *size += (uint64_t)n * (uint64_t)width * sizeof(uint32_t);
    return offset;
}

static bool share_data(Arena *arena, const Job *job, Arrays *arrays, Error *err) {
    const Dataset *set = job->dataset;
    bool is_real = set->kind == DATASET_FOLDER;
    json_t *list = arena_json(arena, json_array());
    uint64_t size = sizeof(Box); /* so that 0 stands for no array */
    uint64_t points = add_array(list, "points", "'<f4'", job->n, 2, &size);
    uint64_t boxes =
        set->has_boxes || !is_real ? add_array(list, "boxes", "'<f4'", job->n, 4, &size) : 0;
    uint64_t attrs =
        set->has_attrs || !is_real ? add_array(list, "attrs", "'<u4'", job->n, 1, &size) : 0;
    uint64_t heights = set->has_heights ? add_array(list, "heights", "'<f4'", job->n, 1, &size) : 0;
    if (!shared_grow(arrays->frame.memory, size, err))
        return false;
    char *bytes = arrays->frame.memory->bytes;
    Features features = {.points = (Point *)(bytes + points),
                         .boxes = boxes ? (Box *)(bytes + boxes) : NULL,
                         .attrs = attrs ? (uint32_t *)(bytes + attrs) : NULL,
                         .heights = heights ? (float *)(bytes + heights) : NULL};
    if (!scene_features(&(Scene){.job = *job}, 0.5, &features, err))
        return false;
    Box bounds = features.bounds;
    arrays->data =
        arena_json(arena, json_pack("{s:O, s:[f, f, f, f]}", "arrays", list, "bounds", bounds.min.x,
                                    bounds.min.y, bounds.max.x, bounds.max.y));
    return true;
}

static json_t *request_for(Arena *arena, const char *action, const Arrays *arrays) {
    return arena_json(arena, json_pack("{s:s, s:O, s:O*}", "do", action, "job", arrays->job, "data",
                                       arrays->data));
}

/* Calls inputs() and outputs(). With `rooms`, the buffers are as large as those. */
static bool make_arrays(Scene *scene, const Job *job, const json_t *rooms, Arrays *arrays,
                        Error *err) {
    const PythonProblem *python = python_of(scene);
    Arena *arena = &scene->arena;
    *arrays = (Arrays){.owner = scene,
                       .frame.memory = shared_create(1, err),
                       .dataset = job->dataset,
                       .job = job_table(arena, job, false),
                       .checking = lock_create()};
    bool has_data = !job_has_own_data(job, scene->problem);
    if (!arrays->frame.memory || (has_data && !share_data(arena, job, arrays, err)))
        return false;
    json_t *request = request_for(arena, "fill", arrays);
    json_set_count(request, "seed", job->seed & INT64_MAX);
    json_set_flag(request, "stale", scene->is_variant);
    json_object_set(request, "rooms", (json_t *)rooms);
    const json_t *answer =
        interpreter_ask(python->interpreter, arena, &arrays->frame, request, err);
    arrays->buffers = json_object_get(answer, "buffers");
    return answer && shared_grow(arrays->frame.memory, json_get_count(answer, "bytes"), err);
}

static bool make_own_arrays(Scene *scene, const Job *job, const json_t *rooms, Error *err) {
    scene->reference = arena_allocate(&scene->arena, 1, sizeof(Arrays));
    return make_arrays(scene, job, rooms, scene->reference, err);
}

static void declare_buffers(Scene *scene, const json_t *buffers) {
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const json_t *each = json_array_get(buffers, i);
        bool is_input = strcmp(json_get_text(each, "role"), "input") == 0;
        if (i == scene->buffer_count) { /* the block is there already */
            SceneBuffer *buffer = (is_input ? scene_input : scene_output)(
                scene, json_get_text(each, "name"), exactly(1), json_get_count(each, "room"));
            buffer->stream_bytes = json_get_count(each, "used");
        }
        scene->buffers[i].word_types = json_get_text(each, "word_types");
        if (!job_axis(&scene->job, AXIS_N.name))
            scene->handled = (uint32_t)MAX(scene->handled, json_integer_value(json_array_get(
                                                               json_object_get(each, "shape"), 0)));
    }
}

/* Only the arrays themselves tell their sizes, so they are made here already. */
static bool shape(Scene *scene, Error *err) {
    if (job_has_own_data(&scene->job, scene->problem) &&
        !job_is_default(&scene->job, &AXIS_DATASET))
        return FAIL(err, ERROR_UNSUPPORTED,
                    "%s makes its own input; for generated data, give it the axis \"dataset\"",
                    scene->problem->name);
    Arrays largest = {0};
    Job job = job_largest(&scene->job);
    bool ok = job.n == scene->job.n || make_arrays(scene, &job, NULL, &largest, err);
    release_arrays(scene, &largest);
    if (!ok || !make_own_arrays(scene, &scene->job, largest.buffers, err))
        return false;
    declare_buffers(scene, ((const Arrays *)scene->reference)->buffers);
    return true;
}

static char *content_of(const Arrays *arrays, uint32_t buffer) {
    return arrays->frame.memory->bytes +
           json_get_count(json_array_get(arrays->buffers, buffer), "offset");
}

/* Code that was given a real set may count on what only that has, so a variant shuffles it. */
static bool fill(Scene *scene, Error *err) {
    if (scene->is_variant) {
        const Arrays *original = scene->reference;
        if (original->dataset->kind == DATASET_FOLDER) {
            scene->job.dataset = original->dataset;
            scene->job.order = ORDER_SHUFFLED;
        }
        if (!make_own_arrays(scene, &scene->job, original->buffers, err))
            return false;
    }
    const BlockLayout *block = scene->problem->block;
    if (block)
        memcpy(scene->block, content_of(scene->reference, 0), block->size);
    for (uint32_t i = block ? 1 : 0; i < scene->buffer_count; i++)
        if (scene->buffers[i].role == ROLE_INPUT)
            scene->buffers[i].data = content_of(scene->reference, i);
    return true;
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    Arena arena = {0};
    Arrays *arrays = scene->reference;
    lock_take(arrays->checking);
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (output->buffers[i])
            parallel_copy(content_of(arrays, i), output->buffers[i],
                          json_get_count(json_array_get(arrays->buffers, i), "used"));
    json_t *request = request_for(&arena, "check", arrays);
    json_object_set(request, "buffers", (json_t *)arrays->buffers);
    json_set_flag(request, "ordered", output->ordered);
    bool right =
        interpreter_ask(python_of(scene)->interpreter, &arena, &arrays->frame, request, err);
    arena_free(&arena);
    lock_release(arrays->checking);
    return right;
}

/* A variant starts with its scene's arrays, and a hostile one keeps them. */
static void release(Scene *scene) {
    Arrays *arrays = scene->reference;
    if (arrays && arrays->owner == scene)
        release_arrays(scene, arrays);
}

/* An axis is the problem's own, whatever its name, unless the harness itself needs it. */
static const Axis *read_axis(Arena *arena, const char *problem, const json_t *declared) {
    const char *name = json_get_text(declared, "name"), *kind = json_get_text(declared, "kind");
    if (strcmp(kind, "shipped") == 0)
        return strcmp(name, AXIS_ORDER.name) == 0 ? &AXIS_ORDER : &AXIS_DATASET;
    Texts values = texts_from_json(arena, json_object_get(declared, "values"));
    Axis *axis = arena_allocate(arena, 1, sizeof *axis);
    if (strcmp(name, AXIS_N.name) == 0)
        *axis = AXIS_N;
    else if (strcmp(kind, "count") == 0)
        *axis = (Axis){name, AXIS_IS_COUNT, .most = AUTOMATIC - 1};
    else if (strcmp(kind, "number") == 0)
        *axis = (Axis){name, AXIS_IS_NUMBER, .least = -DBL_MAX, .most = DBL_MAX};
    else
        *axis = (Axis){.name = name, .kind = AXIS_IS_CHOICE};
    axis->initial = axis->kind == AXIS_IS_CHOICE ? texts_join(arena, values, ",") : values.items[0];
    axis->help = arena_format(arena, "of %s", problem);
    if (values.count > 1)
        axis->edges = texts_join(arena, (Texts){values.items + 1, values.count - 1, 0}, ",");
    return axis;
}

static void read_axes(Arena *arena, const json_t *declared, PythonProblem *python) {
    Job job = {0};
    for (size_t i = 0; i < json_array_size(declared); i++)
        LIST_ADD(arena, job.axes,
                 read_axis(arena, python->problem.name, json_array_get(declared, i)));
    if (!job_axis(&job, AXIS_DATASET.name) && job_axis(&job, AXIS_N.name))
        LIST_ADD(arena, job.axes, &AXIS_REAL_DATASET);
    LIST_ADD(arena, job.axes, NULL);
    python->problem.axes = job.axes.items;
}

static const BlockLayout *read_block(Arena *arena, const json_t *declared) {
    if (!json_is_object(declared))
        return NULL;
    BlockLayout *block = arena_allocate(arena, 1, sizeof *block);
    size_t count = json_get_count(declared, "n");
    *block = (BlockLayout){.name = json_get_text(declared, "name"),
                           .size = json_get_count(declared, "bytes"),
                           .counts = {count, count},
                           .fields = json_object_get(declared, "fields")};
    return block;
}

const Problem *python_problem(Arena *arena, const char *name, const char *path, double patience_s,
                              Error *err) {
    const json_t *declared;
    PythonProblem *python = arena_allocate(arena, 1, sizeof *python);
    if (!(python->interpreter = interpreter_open(arena, path, patience_s, &declared, err))) {
        err->kind = ERROR_USAGE;
        return NULL;
    }
    python->problem = (Problem){.name = name,
                                .summary = json_get_text(declared, "summary"),
                                .code = hash_text(0, json_get_text(declared, "hash")),
                                .block = read_block(arena, json_object_get(declared, "block")),
                                .shape = shape,
                                .fill = fill,
                                .check = check,
                                .release = release};
    read_axes(arena, json_object_get(declared, "axes"), python);
    return &python->problem;
}
