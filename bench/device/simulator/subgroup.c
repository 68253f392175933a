/* Runs the three subgroup operations, over the active lanes of each subgroup or cluster. */
#include "device/simulator/workgroup.h"

static void ballot(Workgroup *w, Lanes lanes) {
    const Op *op = w->op;
    const uint64_t *votes = values_of(w, op->a);
    uint64_t *out = values_of(w, op->out), word = 0;
    uint32_t first = (lanes.at[0] & ~(w->code->subgroup - 1)) + 32 * op->offset;
    LANES_EACH(lane, lanes)
    word |= lane - first < 32 ? votes[lane] << (lane - first) : 0;
    LANES_EACH(lane, lanes)
    out[lane] = word;
    if (w->definedness[op->a] == REGISTER_DEFINED)
        return;
    Doubt doubt = {0};
    LANES_EACH(lane, lanes)
    if (lane - first < 32 && doubt_of(w, op->a, lane).bits)
        doubt =
            (Doubt){doubt.bits | UINT64_C(1) << (lane - first), doubt_of(w, op->a, lane).origin};
    LANES_EACH(lane, lanes)
    doubt_set(w, op->out, lane, doubt);
}

static void shuffle(Workgroup *w, Lanes lanes) {
    const Op *op = w->op;
    uint32_t size = w->code->subgroup, first = lanes.at[0] & ~(size - 1);
    bool is_active[MOST_SUBGROUP] = {0};
    LANES_EACH(lane, lanes)
    is_active[lane - first] = true;
    LANES_EACH(lane, lanes) {
        uint64_t source = values_of(w, op->b)[lane];
        bool exists = source < size && is_active[source];
        Doubt doubt = doubt_of(w, op->b, lane);
        if (doubt.bits || !exists)
            doubt = (Doubt){low_bits(op->widths.out),
                            doubt.bits ? doubt.origin : origin_here(w, source)};
        else
            doubt = doubt_of(w, op->a, first + (uint32_t)source);
        values_of(w, op->out)[lane] = exists ? values_of(w, op->a)[first + source] : 0;
        doubt_set(w, op->out, lane, doubt);
    }
}

static void scan(Workgroup *w, Lanes lanes) {
    const Op *op = w->op;
    uint64_t *out = values_of(w, op->out), pair[3] = {*values_of(w, op->b)};
    Doubt doubts[3] = {0};
    LANES_EACH(lane, lanes) {
        if (op->scan == SpvGroupOperationExclusiveScan) {
            out[lane] = pair[0];
            doubt_set(w, op->out, lane, doubts[0]);
        }
        pair[1] = values_of(w, op->a)[lane];
        doubts[1] = doubt_of(w, op->a, lane);
        bool is_first = lane == lanes.at[0];
        doubts[0] = is_first ? doubts[1] : doubt_spread(op, pair, doubts);
        pair[0] = is_first ? pair[1] : scalar_value(op->scalar, op->widths, pair);
        if (op->scan == SpvGroupOperationInclusiveScan) {
            out[lane] = pair[0];
            doubt_set(w, op->out, lane, doubts[0]);
        }
    }
    if (op->scan != SpvGroupOperationReduce)
        return;
    LANES_EACH(lane, lanes) {
        out[lane] = pair[0];
        doubt_set(w, op->out, lane, doubts[0]);
    }
}

void run_subgroup(Workgroup *w) {
    OpKind kind = w->op->kind;
    uint32_t size = kind == OP_SCAN ? w->op->length : w->code->subgroup;
    doubts_clear(w);
    for (uint32_t done = 0; done < w->active.count;) {
        Lanes lanes = {w->active.at + done, 0};
        uint32_t last = lanes.at[0] | (size - 1);
        while (done < w->active.count && w->active.at[done] <= last)
            done++, lanes.count++;
        (kind == OP_BALLOT ? ballot : kind == OP_SHUFFLE ? shuffle : scan)(w, lanes);
    }
}
