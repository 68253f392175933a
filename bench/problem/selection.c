#include "problem/selection.h"

#include "base/json.h"
#include "data/generate.h"
#include "data/viewport.h"
#include "problem/marks.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const BlockLayout QUERY_BLOCK = {.name = "query",
                                 .size = sizeof(Query),
                                 .counts = {offsetof(Query, n), offsetof(Query, n)},
                                 .word_types = "ffffuuuu"};

bool query_fit(const Scene *scene, Features *features, Query *query, Error *err) {
    const Job *job = &scene->job;
    if (!scene_features(scene, sqrt(job_value(job, &AXIS_SURVIVAL)), features, err))
        return false;
    *query = (Query){.viewport = viewport_fit(features, job->n, job_value(job, &AXIS_SURVIVAL)),
                     .class_mask = CLASS_MASK,
                     .n = job->n};
    return true;
}

typedef struct {
    Verdict (*judge)(const void *, uint32_t);
    const void *context;
    uint8_t *verdicts;
    atomic_uint total, undecided;
} Judging;

static void judge_slice(void *context, Slice slice) {
    Judging *judging = context;
    uint32_t total = 0, undecided = 0;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        Verdict verdict = judging->judge(judging->context, (uint32_t)i);
        judging->verdicts[i] = (uint8_t)verdict;
        total += verdict == VERDICT_KEEP;
        undecided += verdict == VERDICT_EITHER;
    }
    judging->total += total;
    judging->undecided += undecided;
}

Selection *selection_judge(Arena *arena, uint32_t n, Verdict (*judge)(const void *, uint32_t),
                           const void *context, Error *err) {
    Judging judging = {
        .judge = judge, .context = context, .verdicts = arena_allocate_data(arena, n, 1, err)};
    if (!judging.verdicts)
        return NULL;
    parallel_for(n, judge_slice, &judging);
    Selection *selection = arena_allocate(arena, 1, sizeof *selection);
    *selection = (Selection){n, judging.total, judging.undecided, judging.verdicts};
    return selection;
}

typedef struct {
    const Query *query;
    const Features *features;
} Querying;

static Verdict judge_by_query(const void *context, uint32_t i) {
    const Querying *querying = context;
    const Features *features = querying->features;
    Box box =
        features->boxes ? features->boxes[i] : (Box){features->points[i], features->points[i]};
    uint32_t attr = features->attrs ? features->attrs[i] : UINT32_MAX;
    return query_keeps(querying->query, box, attr) ? VERDICT_KEEP : VERDICT_DROP;
}

Selection *selection_create(Arena *arena, const Query *query, const Features *features,
                            Error *err) {
    return selection_judge(arena, query->n, judge_by_query, &(Querying){query, features}, err);
}

void selection_note_survival(Scene *scene, uint64_t total, uint32_t output, size_t entry_size) {
    json_set_number(scene->facts, "survival_actual", (double)total / MAX(scene->job.n, 1));
    scene->buffers[output].stream_bytes = total * entry_size;
}

bool selection_expect(Scene *scene, Selection *selection, uint32_t output) {
    scene->reference = selection;
    if (selection)
        selection_note_survival(scene, selection->total, output, sizeof(uint32_t));
    return selection != NULL;
}

void selection_declare_outputs(Scene *scene) {
    scene_output(scene, "survivors", scene->features, sizeof(uint32_t));
    scene_output(scene, "total", exactly(1), sizeof(uint32_t));
}

bool selection_check_outputs(const Scene *scene, const Output *output, Error *err) {
    const uint32_t *total = output->buffers[scene->buffer_count - 1];
    Survivors survivors = {.first = output->buffers[scene->buffer_count - 2],
                           .total = *total,
                           .ordered = output->ordered};
    return selection_check(scene->reference, &survivors, err);
}

static const char *cause_of_total(const Selection *selection, uint32_t total) {
    if (total == POISON)
        return "nothing was written to it";
    if (total > 2 * (uint64_t)selection->n + KIB)
        return "the counter is not reset between frames";
    return total > selection->total
               ? "a missing tail guard, boxes read at the wrong stride, a predicate left out, or "
                 "features handled twice"
               : "survivors were lost: a group count rounded down, edges left out, boxes read at "
                 "the wrong stride, or an output too small for them";
}

bool selection_check_total(const Selection *selection, uint32_t total, Error *err) {
    return (total >= selection->total && total - selection->total <= selection->undecided) ||
           FAIL(err, ERROR_WRONG, "total is %u, expected %u; likely cause: %s", total,
                selection->total, cause_of_total(selection, total));
}

static bool has_overflowed(const Survivors *survivors, uint32_t slot) {
    return survivors->overflow && slot >= survivors->room;
}

static uint32_t entry_at(const Survivors *survivors, uint32_t slot) {
    return has_overflowed(survivors, slot) ? survivors->overflow[slot - survivors->room]
                                           : survivors->first[slot];
}

static bool explain_entry(const Selection *selection, const Survivors *survivors, uint32_t slot,
                          const uint8_t *left, Error *err) {
    uint32_t index = entry_at(survivors, slot);
    const char *cause = "the method declares ordered, but does not keep input order";
    if (index == POISON)
        cause =
            "the slot was never written: an output too small for the survivors, or a wrong offset";
    else if (index >= selection->n)
        cause = "no such feature: a missing tail guard";
    else if (selection->verdicts[index] == VERDICT_DROP)
        cause = "it does not pass: a wrong predicate or stride, an output too small for the "
                "survivors, or a slot left from the previous frame";
    else if (left[index] == VERDICT_DROP)
        cause = "it appears twice: overlapping ranges, or a slot left from the previous frame";
    const uint8_t *missing = memchr(left, VERDICT_KEEP, selection->n);
    bool overflowed = has_overflowed(survivors, slot);
    return FAIL(err, ERROR_WRONG,
                "%s[%u] is %u, expected a survivor not yet listed, such as %td; likely cause: %s",
                overflowed ? "overflow" : "survivors", overflowed ? slot - survivors->room : slot,
                index, missing ? missing - left : 0, cause);
}

/* Undecided features can make up the total in a survivor's place. */
static bool check_none_left(const Selection *selection, const uint8_t *left, Error *err) {
    const uint8_t *missing = memchr(left, VERDICT_KEEP, selection->n);
    return !missing ||
           FAIL(err, ERROR_WRONG,
                "survivors lacks feature %td, expected it there; likely cause: a group count "
                "rounded down, or a wrong predicate",
                missing - left);
}

/* The quick pass, which marks features until it meets a fault. */
typedef struct {
    const Selection *selection;
    const Survivors *survivors;
    Marks seen;
    atomic_uint kept; /* entries that had to be there */
} Listing;

static void mark_entries(void *context, Slice slice) {
    Listing *listing = context;
    const Selection *selection = listing->selection;
    const Survivors *survivors = listing->survivors;
    uint64_t *seen = marks_for(&listing->seen, slice);
    uint32_t kept = 0;
    for (uint32_t slot = (uint32_t)slice.begin; seen && slot < slice.end; slot++) {
        uint32_t index = entry_at(survivors, slot);
        if (index >= selection->n || selection->verdicts[index] == VERDICT_DROP ||
            (survivors->ordered && slot && entry_at(survivors, slot - 1) > index))
            return;
        marks_set(seen, index);
        kept += selection->verdicts[index] == VERDICT_KEEP;
    }
    listing->kept += kept;
}

bool selection_check(const Selection *selection, const Survivors *survivors, Error *err) {
    if (!selection_check_total(selection, survivors->total, err))
        return false;
    Listing listing = {selection, survivors, {.n = selection->n}, 0};
    parallel_for(survivors->total, mark_entries, &listing);
    if (marks_count(&listing.seen) == survivors->total && listing.kept == selection->total)
        return true;
    uint8_t *left = allocate_data(selection->n, 1, err);
    if (!left)
        return false;
    parallel_copy(left, selection->verdicts, selection->n);
    uint32_t slot = 0;
    for (uint32_t previous = 0; slot < survivors->total; slot++) {
        uint32_t index = entry_at(survivors, slot);
        if (index >= selection->n || left[index] == VERDICT_DROP ||
            (survivors->ordered && previous > index))
            break;
        left[index] = VERDICT_DROP;
        previous = index;
    }
    bool ok = slot == survivors->total ? check_none_left(selection, left, err)
                                       : explain_entry(selection, survivors, slot, left, err);
    free(left);
    return ok;
}
