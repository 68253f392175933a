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

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "records", scene->features, sizeof(Record));
    selection_declare_outputs(scene);
    return true;
}

typedef struct {
    const Features *features;
    Record *records;
} Interleaving;

/* The other fields hold noise, so that reading one for the attribute shows. */
static void interleave(void *context, Slice slice) {
    const Interleaving *interleaving = context;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        interleaving->records[i] = (Record){.box = interleaving->features->boxes[i],
                                            .attr = interleaving->features->attrs[i]};
        for (unsigned field = 0; field < OTHER_FIELDS; field++)
            interleaving->records[i].others[field] = (uint32_t)random_at(field, i);
    }
}

static bool fill(Scene *scene, Error *err) {
    uint32_t n = scene->job.n;
    Features features = {.boxes = allocate_data(n, sizeof(Box), err),
                         .attrs = allocate_data(n, sizeof(uint32_t), err)};
    bool ok = features.boxes && features.attrs && query_fit(scene, &features, scene->block, err);
    if (ok)
        parallel_for(n, interleave, &(Interleaving){&features, scene->buffers[RECORDS].data});
    free(features.boxes);
    free(features.attrs);
    return ok;
}

static Verdict judge(const void *context, uint32_t index) {
    const Scene *scene = context;
    const Record *record = (const Record *)scene->buffers[RECORDS].data + index;
    return query_keeps(scene->block, record->box, record->attr) ? VERDICT_KEEP : VERDICT_DROP;
}

static bool expect(Scene *scene, Error *err) {
    Selection *selection = selection_judge(&scene->arena, scene->job.n, judge, scene, err);
    return selection_expect(scene, selection, SURVIVORS);
}

const Problem PROBLEM_FILTER_RECORDS = {
    .name = "filter-records",
    .summary = "Filter 32-byte records that interleave box, attribute and other fields",
    .axes = AXES(&AXIS_N, &AXIS_SURVIVAL, &AXIS_DATASET, &AXIS_ORDER),
    .block = &QUERY_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = selection_check_outputs,
};
