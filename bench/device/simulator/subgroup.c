/* Runs the three subgroup operations, over the active lanes of each subgroup or cluster. */
#include "device/simulator/workgroup.h"

typedef struct {
    Registers *r;
    const Op *op;
    const uint64_t *a, *b;
    uint64_t *out;
    bool doubtful; /* an operand is */
    uint32_t size;
    Origin origin;
} Operands;

static void ballot(const Operands *o, Lanes lanes, uint32_t first) {
    uint64_t word = 0;
    first += 32 * o->op->offset;
    LANES_EACH(lane, lanes)
    word |= lane - first < 32 ? o->a[lane] << (lane - first) : 0;
    LANES_EACH(lane, lanes)
    o->out[lane] = word;
    if (!o->doubtful)
        return;
    Doubt doubt = {0};
    LANES_EACH(lane, lanes) {
        Doubt vote = doubt_of(o->r, o->op->a, lane);
        if (lane - first < 32 && vote.bits)
            doubt = (Doubt){doubt.bits | UINT64_C(1) << (lane - first), vote.origin};
    }
    LANES_EACH(lane, lanes)
    doubt_set(o->r, o->op->out, lane, doubt);
}

static void shuffle(const Operands *o, Lanes lanes, uint32_t first) {
    const Op *op = o->op;
    bool is_active[MOST_SUBGROUP] = {0};
    LANES_EACH(lane, lanes)
    is_active[lane - first] = true;
    LANES_EACH(lane, lanes) {
        uint64_t source = o->b[lane];
        bool exists = source < o->size && is_active[source];
        o->out[lane] = exists ? o->a[first + source] : 0;
        if (exists && !o->doubtful)
            continue;
        Doubt choice = doubt_of(o->r, op->b, lane);
        Doubt doubt = {low_bits(op->widths.out), choice.origin};
        if (!choice.bits && exists)
            doubt = doubt_of(o->r, op->a, first + (uint32_t)source);
        else if (!choice.bits)
            doubt.origin = (Origin){o->origin.pass, o->origin.op, (uint32_t)source};
        doubt_set(o->r, op->out, lane, doubt);
    }
}

static void give(const Operands *o, uint32_t lane, uint64_t value, Doubt doubt) {
    o->out[lane] = value;
    if (doubt.bits)
        doubt_set(o->r, o->op->out, lane, doubt);
}

static void scan(const Operands *o, Lanes lanes) {
    const Op *op = o->op;
    uint64_t pair[3] = {o->b[lanes.at[0]]};
    Doubt doubts[3] = {0};
    LANES_EACH(lane, lanes) {
        bool is_first = lane == lanes.at[0];
        if (op->scan == SpvGroupOperationExclusiveScan)
            give(o, lane, pair[0], doubts[0]);
        pair[1] = o->a[lane];
        if (o->doubtful) {
            doubts[1] = doubt_of(o->r, op->a, lane);
            doubts[0] = is_first ? doubts[1] : doubt_spread(op, pair, doubts);
        }
        pair[0] = is_first ? pair[1] : scalar_value(op->scalar, op->widths, pair);
        if (op->scan == SpvGroupOperationInclusiveScan)
            give(o, lane, pair[0], doubts[0]);
    }
    if (op->scan == SpvGroupOperationReduce)
        LANES_EACH(lane, lanes)
    give(o, lane, pair[0], doubts[0]);
}

void run_subgroup(Workgroup *w) {
    Registers *r = &w->registers;
    const Op *op = w->op;
    Operands o = {.r = r,
                  .op = op,
                  .size = op->kind == OP_SCAN ? op->length : w->code->subgroup,
                  .origin = origin_here(w, 0)};
    o.doubtful = has_doubt(r, op->a) || has_doubt(r, op->b);
    o.a = register_read(r, op->a, false);
    o.b = register_read(r, op->b, false);
    o.out = result_of(w, false);
    for (uint32_t done = 0; done < r->active.count;) {
        Lanes lanes = {r->active.at + done, 0};
        uint32_t first = lanes.at[0] & ~(o.size - 1);
        while (done + lanes.count < r->active.count && lanes.at[lanes.count] < first + o.size)
            lanes.count++;
        done += lanes.count;
        if (op->kind == OP_SCAN)
            scan(&o, lanes);
        else
            (op->kind == OP_BALLOT ? ballot : shuffle)(&o, lanes, first);
    }
}
