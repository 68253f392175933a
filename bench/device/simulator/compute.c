/* Runs the operations that touch only registers, and tracks which of their bits are undefined. */
#include "device/simulator/workgroup.h"

uint32_t first_doubt(const Workgroup *w, Reg reg) {
    if (w->definedness[reg] != REGISTER_DEFINED)
        LANES_EACH(lane, w->active)
    if (doubt_of(w, reg, lane).bits)
        return lane;
    return w->code->lanes;
}

static Doubt *mixed(Workgroup *w, Reg reg) {
    Doubt *doubts = w->doubts + (size_t)reg * w->code->lanes;
    if (w->definedness[reg] != REGISTER_MIXED) {
        Doubt all = doubt_of(w, reg, 0);
        for (uint32_t lane = 0, lanes = w->code->lanes; lane < lanes; lane++)
            doubts[lane] = all;
        w->definedness[reg] = REGISTER_MIXED;
    }
    return doubts;
}

void doubt_set(Workgroup *w, Reg reg, uint32_t lane, Doubt doubt) {
    if (doubt.bits || w->definedness[reg] != REGISTER_DEFINED)
        mixed(w, reg)[lane] = doubt;
}

static void define_active(Workgroup *w, Reg reg) {
    if (w->op->temporary || w->active.count == w->code->lanes)
        w->definedness[reg] = REGISTER_DEFINED;
    if (w->definedness[reg] == REGISTER_DEFINED)
        return;
    Doubt *doubts = mixed(w, reg);
    LANES_EACH(lane, w->active)
    doubts[lane].bits = 0;
}

void doubts_clear(Workgroup *w) {
    define_active(w, w->op->out);
}

Doubt doubt_spread(const Op *op, const uint64_t values[3], const Doubt doubts[3]) {
    const uint64_t bits[] = {doubts[0].bits, doubts[1].bits, doubts[2].bits};
    if (!(bits[0] | bits[1] | bits[2]))
        return (Doubt){0};
    return (Doubt){scalar_undefined(op->scalar, op->widths, values, bits), doubts[bits[0]   ? 0
                                                                                  : bits[1] ? 1
                                                                                            : 2]
                                                                               .origin};
}

void run_scalar(Workgroup *w) {
    const Op *op = w->op;
    const uint64_t *a = values_of(w, op->a), *b = values_of(w, op->b), *c = values_of(w, op->c);
    uint32_t lanes = w->code->lanes;
    if ((w->definedness[op->a] | w->definedness[op->b] | w->definedness[op->c]) &&
        (first_doubt(w, op->a) < lanes || first_doubt(w, op->b) < lanes ||
         first_doubt(w, op->c) < lanes)) {
        LANES_EACH(lane, w->active) {
            const Doubt doubts[] = {doubt_of(w, op->a, lane), doubt_of(w, op->b, lane),
                                    doubt_of(w, op->c, lane)};
            doubt_set(w, op->out, lane,
                      doubt_spread(op, (uint64_t[]){a[lane], b[lane], c[lane]}, doubts));
        }
    } else if (w->definedness[op->out]) {
        doubts_clear(w);
    }
    op->scalar->apply(values_of(w, op->out), a, b, c, op->widths, w->active);
}

/* An index out of range is a finding only once it is used for an access. */
bool run_index(Workgroup *w) {
    const Op *op = w->op;
    uint32_t doubtful = first_doubt(w, op->b);
    if (doubtful < w->code->lanes)
        return found_undefined(w, doubtful, op->b, "an address");
    const uint64_t *base = values_of(w, op->a), *index = values_of(w, op->b);
    uint64_t *out = values_of(w, op->out), stride = op->stride;
    uint64_t length = op->length ? op->length : INT32_MAX;
    uint64_t stray = STRAY | (uint64_t)op_index(w) << 32;
    LANES_EACH(lane, w->active) {
        uint64_t next = index[lane] < length ? base[lane] + index[lane] * stride
                                             : stray | MIN(index[lane], UINT32_MAX);
        out[lane] = base[lane] & STRAY ? base[lane] : next;
    }
    doubts_clear(w);
    return true;
}

bool run_local(Workgroup *w) {
    const Op *op = w->op;
    Reg first = w->code->locals.items[op->region].first + op->offset;
    const uint64_t *offsets = values_of(w, op->a);
    uint64_t any = offsets[w->active.at[0]], all = any;
    LANES_EACH(lane, w->active) {
        if (offsets[lane] & STRAY)
            return found_stray(w, lane, offsets[lane]);
        any |= offsets[lane];
        all &= offsets[lane];
    }
    if (op->kind == OP_GET)
        doubts_clear(w);
    else if (any == all) /* as in any loop over an array */
        define_active(w, first + (Reg)all);
    LANES_EACH(lane, w->active) {
        Reg element = first + (Reg)offsets[lane];
        Reg from = op->kind == OP_GET ? element : op->b,
            to = op->kind == OP_GET ? op->out : element;
        values_of(w, to)[lane] = values_of(w, from)[lane];
        if (w->definedness[from] | w->definedness[to])
            doubt_set(w, to, lane, doubt_of(w, from, lane));
    }
    return true;
}
