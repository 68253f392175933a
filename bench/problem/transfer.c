/* upload, append, read-count and read-survivors: copies between the host and the device. The
 * host's side alone counts as streamed, so that gb_per_s is the rate of the transfer. */
#include "problem/selection.h"

#include "base/hash.h"
#include "platform/thread.h"

#include <inttypes.h>
#include <math.h>

enum { HOST_BOXES, HOST_ATTRS, BOXES, ATTRS };
enum { ON_DEVICE, ON_HOST };

static const Axis AXIS_CHUNK = {
    "chunk", AXIS_IS_COUNT, "64K", "features appended", .most = MOST_FEATURES, .edges = "0,1,257"};

static uint32_t chunk_of(const Scene *scene) {
    return (uint32_t)job_value(&scene->job, &AXIS_CHUNK);
}

/* The output holds the first `words` of the input, from word `first` on. */
static bool check_copy(const Scene *scene, const Output *output, uint32_t from, uint32_t to,
                       uint64_t first, uint64_t words, Error *err) {
    const uint32_t *expected = scene->buffers[from].data;
    const uint32_t *found = (const uint32_t *)output->buffers[to] + first;
    if (parallel_equal(expected, found, words * sizeof *found))
        return true;
    uint64_t word = 0;
    while (found[word] == expected[word])
        word++;
    return FAIL(err, ERROR_WRONG,
                "word %" PRIu64 " of %s is 0x%08x, expected 0x%08x; likely cause: %s", first + word,
                scene->buffers[to].name, found[word], expected[word],
                found[word] == POISON ? "it was never written: a copy that is missing or too short"
                                      : "a copy from the wrong buffer or at the wrong offset");
}

static void declare_features(Scene *scene, uint64_t resident, uint32_t sent) {
    scene->handled = sent;
    scene_input(scene, "host_boxes", exactly(sent), sizeof(Box))->on_host = true;
    scene_input(scene, "host_attrs", exactly(sent), sizeof(uint32_t))->on_host = true;
    scene_output(scene, "boxes", exactly(resident + sent), sizeof(Box))->stream_bytes = 0;
    scene_output(scene, "attrs", exactly(resident + sent), sizeof(uint32_t))->stream_bytes = 0;
}

static bool fill_features(const Scene *scene, uint32_t sent, Error *err) {
    Scene source = *scene;
    source.job.n = sent;
    Features features = {.boxes = scene->buffers[HOST_BOXES].data,
                         .attrs = scene->buffers[HOST_ATTRS].data};
    return scene_features(&source, 1, &features, err);
}

/* The poison that the outputs start with stands for the resident features. */
static bool check_resident(const Scene *scene, const Output *output, uint32_t buffer,
                           uint64_t words, Error *err) {
    const uint32_t *found = output->buffers[buffer];
    if (!words ||
        (found[0] == POISON && parallel_equal(found, found + 1, (words - 1) * sizeof *found)))
        return true;
    uint64_t word = 0;
    while (found[word] == POISON)
        word++;
    return FAIL(err, ERROR_WRONG,
                "word %" PRIu64 " of %s is 0x%08x, expected the resident 0x%08x; likely cause: the "
                "chunk is copied to the wrong offset",
                word, scene->buffers[buffer].name, found[word], POISON);
}

static bool check_features(const Scene *scene, const Output *output, uint64_t resident,
                           uint64_t sent, Error *err) {
    enum { BOX_WORDS = sizeof(Box) / sizeof(uint32_t) };
    return check_resident(scene, output, BOXES, resident * BOX_WORDS, err) &&
           check_resident(scene, output, ATTRS, resident, err) &&
           check_copy(scene, output, HOST_BOXES, BOXES, resident * BOX_WORDS, sent * BOX_WORDS,
                      err) &&
           check_copy(scene, output, HOST_ATTRS, ATTRS, resident, sent, err);
}

static bool shape_upload(Scene *scene, Error *err) {
    (void)err;
    declare_features(scene, 0, scene->job.n);
    return true;
}

static bool fill_upload(Scene *scene, Error *err) {
    return fill_features(scene, scene->job.n, err);
}

static bool check_upload(const Scene *scene, const Output *output, Error *err) {
    return check_features(scene, output, 0, scene->job.n, err);
}

static bool shape_append(Scene *scene, Error *err) {
    (void)err;
    declare_features(scene, scene->job.n, chunk_of(scene));
    return true;
}

static bool fill_append(Scene *scene, Error *err) {
    return fill_features(scene, chunk_of(scene), err);
}

static bool check_append(const Scene *scene, const Output *output, Error *err) {
    return check_features(scene, output, scene->job.n, chunk_of(scene), err);
}

static uint32_t survivor_count(const Job *job) {
    return (uint32_t)llround(job_value(job, &AXIS_SURVIVAL) * job->n);
}

static bool shape_count(Scene *scene, Error *err) {
    (void)err;
    scene->handled = 0;
    scene_input(scene, "total", exactly(1), sizeof(uint32_t))->stream_bytes = 0;
    scene_output(scene, "host_total", exactly(1), sizeof(uint32_t))->on_host = true;
    return true;
}

static bool fill_count(Scene *scene, Error *err) {
    (void)err;
    *(uint32_t *)scene->buffers[ON_DEVICE].data = survivor_count(&scene->job);
    return true;
}

static bool check_count(const Scene *scene, const Output *output, Error *err) {
    return check_copy(scene, output, ON_DEVICE, ON_HOST, 0, 1, err);
}

static bool shape_survivors(Scene *scene, Error *err) {
    (void)err;
    uint32_t total = survivor_count(&scene->job);
    scene->handled = total;
    scene_input(scene, "survivors", exactly(scene->job.n), sizeof(uint32_t))->stream_bytes = 0;
    scene_output(scene, "host_survivors", exactly(total), sizeof(uint32_t))->on_host = true;
    selection_note_survival(scene, total, ON_HOST, sizeof(uint32_t));
    scene_tell_size(scene, "total", total);
    return true;
}

/* A copy does not care which indices it moves. */
static void fill_indices(void *context, Slice slice) {
    const Scene *scene = context;
    uint32_t *survivors = scene->buffers[ON_DEVICE].data;
    for (uint64_t i = slice.begin; i < slice.end; i++)
        survivors[i] = (uint32_t)(random_at(scene->job.seed, i) % scene->job.n);
}

static bool fill_survivors(Scene *scene, Error *err) {
    (void)err;
    parallel_for(scene->job.n, fill_indices, scene);
    return true;
}

static bool check_survivors(const Scene *scene, const Output *output, Error *err) {
    return check_copy(scene, output, ON_DEVICE, ON_HOST, 0, survivor_count(&scene->job), err);
}

const Problem PROBLEM_UPLOAD = {
    .name = "upload",
    .summary = "Copy boxes and attributes from the host to the device",
    .axes = AXES(&AXIS_N, &AXIS_DATASET),
    .shape = shape_upload,
    .fill = fill_upload,
    .check = check_upload,
};

const Problem PROBLEM_APPEND = {
    .name = "append",
    .summary = "Upload a chunk of features behind the n that are on the device",
    .axes = AXES(&AXIS_N, &AXIS_DATASET, &AXIS_CHUNK),
    .shape = shape_append,
    .fill = fill_append,
    .check = check_append,
};

const Problem PROBLEM_READ_COUNT = {
    .name = "read-count",
    .summary = "Read a filter's total back to the host",
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL),
    .shape = shape_count,
    .fill = fill_count,
    .check = check_count,
};

const Problem PROBLEM_READ_SURVIVORS = {
    .name = "read-survivors",
    .summary = "Read a filter's survivors back to the host",
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL),
    .shape = shape_survivors,
    .fill = fill_survivors,
    .check = check_survivors,
};
