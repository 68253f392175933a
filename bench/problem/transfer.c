/* upload, append, read-count and read-survivors: copies between the host and the device. The
 * host's side alone counts as streamed, so that gb_per_s is the rate of the transfer. */
#include "problem/selection.h"

#include "base/hash.h"
#include "base/json.h"
#include "platform/thread.h"

#include <inttypes.h>
#include <math.h>

enum { HOST_BOXES, HOST_ATTRS, BOXES, ATTRS };
enum { ON_DEVICE, ON_HOST };

/* The output holds the first `words` of the input, from word `first` on. */
static bool check_copy(const Work *work, const Output *output, uint32_t from, uint32_t to,
                       uint64_t first, uint64_t words, Error *err) {
    const uint32_t *expected = work->buffers[from].data;
    const uint32_t *found = (const uint32_t *)output->buffers[to] + first;
    if (parallel_equal(expected, found, words * sizeof *found))
        return true;
    uint64_t word = 0;
    while (found[word] == expected[word])
        word++;
    return FAIL(err, ERROR_WRONG,
                "word %" PRIu64 " of %s is 0x%08x, expected 0x%08x; likely cause: %s", first + word,
                work->buffers[to].name, found[word], expected[word],
                found[word] == POISON ? "it was never written: a copy that is missing or too short"
                                      : "a copy from the wrong buffer or at the wrong offset");
}

static void declare_features(Work *work, uint64_t resident, uint32_t sent) {
    work->handled = sent;
    work_input(work, "host_boxes", sent, sizeof(Box))->on_host = true;
    work_input(work, "host_attrs", sent, sizeof(uint32_t))->on_host = true;
    work_output(work, "boxes", resident + sent, sizeof(Box))->stream_bytes = 0;
    work_output(work, "attrs", resident + sent, sizeof(uint32_t))->stream_bytes = 0;
}

static bool fill_features(const Work *work, uint32_t sent, Error *err) {
    Work source = *work;
    source.workload.n = sent;
    Features features = {.boxes = work->buffers[HOST_BOXES].data,
                         .attrs = work->buffers[HOST_ATTRS].data};
    return work_features(&source, 1, &features, err);
}

/* The poison that the outputs start with stands for the resident features. */
static bool check_resident(const Work *work, const Output *output, uint32_t buffer, uint64_t words,
                           Error *err) {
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
                word, work->buffers[buffer].name, found[word], POISON);
}

static bool check_features(const Work *work, const Output *output, uint64_t resident, uint64_t sent,
                           Error *err) {
    enum { BOX_WORDS = sizeof(Box) / sizeof(uint32_t) };
    return check_resident(work, output, BOXES, resident * BOX_WORDS, err) &&
           check_resident(work, output, ATTRS, resident, err) &&
           check_copy(work, output, HOST_BOXES, BOXES, resident * BOX_WORDS, sent * BOX_WORDS,
                      err) &&
           check_copy(work, output, HOST_ATTRS, ATTRS, resident, sent, err);
}

static bool shape_upload(Work *work, Error *err) {
    (void)err;
    declare_features(work, 0, work->workload.n);
    return true;
}

static bool fill_upload(Work *work, Error *err) {
    return fill_features(work, work->workload.n, err);
}

static bool check_upload(const Work *work, const Output *output, Error *err) {
    return check_features(work, output, 0, work->workload.n, err);
}

static bool shape_append(Work *work, Error *err) {
    (void)err;
    declare_features(work, work->workload.n, work->workload.chunk);
    return true;
}

static bool fill_append(Work *work, Error *err) {
    return fill_features(work, work->workload.chunk, err);
}

static bool check_append(const Work *work, const Output *output, Error *err) {
    return check_features(work, output, work->workload.n, work->workload.chunk, err);
}

static uint32_t survivor_count(const Workload *workload) {
    return (uint32_t)llround(workload->survival * workload->n);
}

static bool shape_count(Work *work, Error *err) {
    (void)err;
    work->handled = 0;
    work_input(work, "total", 1, sizeof(uint32_t))->stream_bytes = 0;
    work_output(work, "host_total", 1, sizeof(uint32_t))->on_host = true;
    return true;
}

static bool fill_count(Work *work, Error *err) {
    (void)err;
    *(uint32_t *)work->buffers[ON_DEVICE].data = survivor_count(&work->workload);
    return true;
}

static bool check_count(const Work *work, const Output *output, Error *err) {
    return check_copy(work, output, ON_DEVICE, ON_HOST, 0, 1, err);
}

static bool shape_survivors(Work *work, Error *err) {
    (void)err;
    uint32_t total = survivor_count(&work->workload);
    work->handled = total;
    work_input(work, "survivors", work->workload.n, sizeof(uint32_t))->stream_bytes = 0;
    work_output(work, "host_survivors", total, sizeof(uint32_t))->on_host = true;
    selection_note_survival(work, total, ON_HOST, sizeof(uint32_t));
    json_set_count(work->job, "total", total);
    return true;
}

/* A copy does not care which indices it moves. */
static void fill_indices(void *context, Slice slice) {
    const Work *work = context;
    uint32_t *survivors = work->buffers[ON_DEVICE].data;
    for (uint64_t i = slice.begin; i < slice.end; i++)
        survivors[i] = (uint32_t)(random_at(work->workload.seed, i) % work->workload.n);
}

static bool fill_survivors(Work *work, Error *err) {
    (void)err;
    parallel_for(work->workload.n, fill_indices, work);
    return true;
}

static bool check_survivors(const Work *work, const Output *output, Error *err) {
    return check_copy(work, output, ON_DEVICE, ON_HOST, 0, survivor_count(&work->workload), err);
}

const Problem PROBLEM_UPLOAD = {
    .name = "upload",
    .summary = "Copy boxes and attributes from the host to the device",
    .axes = AXIS(N) | AXIS(DATASET),
    .shape = shape_upload,
    .fill = fill_upload,
    .check = check_upload,
};

const Problem PROBLEM_APPEND = {
    .name = "append",
    .summary = "Upload a chunk of features behind the n that are on the device",
    .axes = AXIS(N) | AXIS(DATASET) | AXIS(CHUNK),
    .shape = shape_append,
    .fill = fill_append,
    .check = check_append,
};

const Problem PROBLEM_READ_COUNT = {
    .name = "read-count",
    .summary = "Read a filter's total back to the host",
    .axes = AXIS(N) | AXIS(SURVIVAL),
    .shape = shape_count,
    .fill = fill_count,
    .check = check_count,
};

const Problem PROBLEM_READ_SURVIVORS = {
    .name = "read-survivors",
    .summary = "Read a filter's survivors back to the host",
    .axes = AXIS(N) | AXIS(SURVIVAL),
    .shape = shape_survivors,
    .fill = fill_survivors,
    .check = check_survivors,
};
