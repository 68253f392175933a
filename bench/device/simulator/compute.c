/* Runs the operations that touch only registers. */
#include "device/simulator/workgroup.h"

static void spread_doubts(Registers *r, const Op *op) {
    const uint64_t *a = register_read(r, op->a, false), *b = register_read(r, op->b, false),
                   *c = register_read(r, op->c, false);
    uint64_t *out = register_amend(r, op->out);
    LANES_EACH(lane, r->active) {
        const Doubt doubts[] = {doubt_of(r, op->a, lane), doubt_of(r, op->b, lane),
                                doubt_of(r, op->c, lane)};
        doubt_set(r, op->out, lane,
                  doubt_spread(op, (uint64_t[]){a[lane], b[lane], c[lane]}, doubts));
    }
    op->scalar->apply(out, a, b, c, op->widths, r->active);
}

void run_scalar(Workgroup *w) {
    Registers *r = &w->registers;
    const Op *op = w->op;
    bool uniform = is_uniform(r, op->a) && is_uniform(r, op->b) && is_uniform(r, op->c);
    if (!uniform && (has_doubt(r, op->a) || has_doubt(r, op->b) || has_doubt(r, op->c))) {
        spread_doubts(r, op);
        return;
    }
    const uint64_t *a = register_read(r, op->a, uniform), *b = register_read(r, op->b, uniform),
                   *c = register_read(r, op->c, uniform);
    op->scalar->apply(result_of(w, uniform), a, b, c, op->widths, lanes_for(r, uniform));
}

/* An index out of range is a finding only once it is used for an access. */
bool run_index(Workgroup *w) {
    Registers *r = &w->registers;
    const Op *op = w->op;
    if (has_doubt(r, op->b))
        return found_undefined(w, op->b, "an address");
    bool uniform = is_uniform(r, op->a) && is_uniform(r, op->b);
    const uint64_t *base = register_read(r, op->a, uniform),
                   *index = register_read(r, op->b, uniform);
    uint64_t *out = result_of(w, uniform), stride = op->stride;
    uint64_t length = op->length ? op->length : INT32_MAX;
    uint64_t stray = STRAY | (uint64_t)op_index(w) << 32;
    Lanes lanes = lanes_for(r, uniform);
    LANES_EACH(lane, lanes) {
        if (base[lane] & STRAY)
            out[lane] = base[lane];
        else if (index[lane] >= length)
            out[lane] = stray | MIN(index[lane], UINT32_MAX);
        else
            out[lane] = base[lane] + index[lane] * stride;
    }
    return true;
}

static void copy_register(Registers *r, Reg to, Reg from, bool temporary) {
    bool uniform = is_uniform(r, from), doubtful = has_doubt(r, from);
    const uint64_t *values = register_read(r, from, uniform);
    uint64_t *out = doubtful ? register_amend(r, to) : register_write(r, to, uniform, temporary);
    Lanes lanes = lanes_for(r, uniform);
    LANES_EACH(lane, lanes)
    out[lane] = values[lane];
    if (doubtful)
        LANES_EACH(lane, lanes)
    doubt_set(r, to, lane, doubt_of(r, from, lane));
}

bool run_local(Workgroup *w) {
    Registers *r = &w->registers;
    const Op *op = w->op;
    bool uniform = is_uniform(r, op->a), gets = op->kind == OP_GET;
    const uint64_t *offsets = register_read(r, op->a, uniform);
    Lanes lanes = lanes_for(r, uniform);
    if (gets && !uniform)
        result_of(w, false);
    LANES_EACH(lane, lanes) {
        if (offsets[lane] & STRAY)
            return found_stray(w, lane, offsets[lane]);
        Reg element = w->code->locals.items[op->region].first + op->offset + (Reg)offsets[lane];
        Reg from = gets ? element : op->b, to = gets ? op->out : element;
        if (uniform) {
            copy_register(r, to, from, op->temporary);
        } else {
            uint64_t value = register_read(r, from, false)[lane];
            register_amend(r, to)[lane] = value;
            doubt_set(r, to, lane, doubt_of(r, from, lane));
        }
    }
    return true;
}
