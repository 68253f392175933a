/* filter-records: `filter` over interleaved records, in place of an array for each field. */
#include "problem/selection.h"

#include "base/hash.h"
#include "platform/thread.h"

#include <stdlib.h>

enum { QUERY, RECORDS, SURVIVORS, TOTAL };
enum { OTHER_FIELDS = 3 };

typedef struct {
    Box box;
    uint32_t attr, others[OTHER_FIELDS];
} Record;

static bool shape(Work *work, Error *err) {
    (void)err;
    work_input(work, "query", 1, sizeof(Query))->stream_bytes = 0;
    work_input(work, "records", work->workload.n, sizeof(Record));
    selection_declare_outputs(work);
    return true;
}

typedef struct {
    const Features *features;
    Record *records;
} Interleaving;

/* The other fields hold noise, so that reading one for the attribute shows. */
static void interleave(void *context, Slice slice) {
    const Interleaving *job = context;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        job->records[i] = (Record){.box = job->features->boxes[i], .attr = job->features->attrs[i]};
        for (unsigned field = 0; field < OTHER_FIELDS; field++)
            job->records[i].others[field] = (uint32_t)random_at(field, i);
    }
}

static bool fill(Work *work, Error *err) {
    uint32_t n = work->workload.n;
    Features features = {.boxes = allocate_data(n, sizeof(Box), err),
                         .attrs = allocate_data(n, sizeof(uint32_t), err)};
    bool ok = features.boxes && features.attrs &&
              query_fit(work, &features, work->buffers[QUERY].data, err);
    if (ok)
        parallel_for(n, interleave, &(Interleaving){&features, work->buffers[RECORDS].data});
    free(features.boxes);
    free(features.attrs);
    return ok;
}

static Verdict judge(const void *context, uint32_t index) {
    const Work *work = context;
    const Record *record = (const Record *)work->buffers[RECORDS].data + index;
    return query_keeps(work->buffers[QUERY].data, record->box, record->attr) ? VERDICT_KEEP
                                                                             : VERDICT_DROP;
}

static bool expect(Work *work, Error *err) {
    Selection *selection = selection_judge(&work->arena, work->workload.n, judge, work, err);
    return selection_expect(work, selection, SURVIVORS);
}

const Problem PROBLEM_FILTER_RECORDS = {
    .name = "filter-records",
    .summary = "Filter 32-byte records that interleave box, attribute and other fields",
    .axes = AXES_OF_FEATURES | AXIS(SURVIVAL),
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = selection_check_outputs,
};
