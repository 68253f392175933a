#include "device/simulator/registers.h"

#define ALWAYS UINT64_MAX

static uint64_t *values_of(const Registers *r, Reg reg) {
    return r->values + (size_t)reg * r->lanes;
}

static void share(Registers *r, Reg reg) {
    uint64_t *values = values_of(r, reg), value = values[r->active.at[0]];
    Lanes active = r->active;
    uint64_t *batch = values + active.at[0];
    for (uint64_t *end = batch + lanes_take_batches(&active); batch < end; batch += LANES_PER_BATCH)
        for (size_t i = 0; i < LANES_PER_BATCH; i++)
            batch[i] = value;
    LANES_EACH(lane, active)
    values[lane] = value;
    r->states[reg].is_lone = false;
}

void registers_flush(Registers *r, bool some_join) {
    while (r->lone_count) {
        Reg reg = r->lone[--r->lone_count];
        if (r->states[reg].is_lone && r->active.count)
            share(r, reg);
        r->states[reg].is_lone = r->states[reg].is_listed = false;
    }
    r->epoch += some_join;
}

void registers_restart(Registers *r) {
    registers_flush(r, true);
    r->active = (Lanes){r->active_lanes, r->lanes};
    for (uint32_t lane = 0; lane < r->lanes; lane++)
        r->active_lanes[lane] = (uint16_t)lane;
}

bool registers_create(Registers *r, Arena *arena, const Code *code, uint32_t pass, Error *err) {
    uint64_t cells = (uint64_t)code->registers * code->lanes;
    r->lanes = code->lanes;
    r->pass = pass;
    r->states = arena_allocate(arena, code->registers, sizeof *r->states);
    r->lone = arena_allocate(arena, code->registers, sizeof *r->lone);
    r->values = arena_allocate_data(arena, cells, sizeof *r->values, err);
    r->doubts = arena_allocate_data(arena, cells, sizeof *r->doubts, err);
    if (!r->values || !r->doubts)
        return false;
    registers_restart(r);
    LIST_EACH(known, code->constants)
        *register_write(r, known->reg, true, false) = known->value;
    registers_flush(r, false);
    return true;
}

void register_unset(Registers *r, Reg reg) {
    r->states[reg] = (RegisterState){.definedness = REGISTER_UNSET};
}

const uint64_t *register_read(Registers *r, Reg reg, bool uniform) {
    if (!uniform && r->states[reg].is_lone)
        share(r, reg);
    return values_of(r, reg);
}

static Doubt *mixed(Registers *r, Reg reg) {
    Doubt *doubts = r->doubts + (size_t)reg * r->lanes;
    if (r->states[reg].definedness != REGISTER_MIXED) {
        Doubt all = doubt_of(r, reg, 0);
        for (uint32_t lane = 0, lanes = r->lanes; lane < lanes; lane++)
            doubts[lane] = all;
        r->states[reg].definedness = REGISTER_MIXED;
    }
    return doubts;
}

uint64_t *register_write(Registers *r, Reg reg, bool uniform, bool temporary) {
    RegisterState *state = &r->states[reg];
    Lanes active = r->active;
    bool whole = temporary || active.count == r->lanes;
    if (whole) {
        state->definedness = REGISTER_DEFINED;
    } else if (state->definedness != REGISTER_DEFINED && state->defined_until < r->epoch) {
        Doubt *doubts = mixed(r, reg);
        LANES_EACH(lane, active)
        doubts[lane].bits = 0;
    }
    state->defined_until = state->definedness == REGISTER_DEFINED ? ALWAYS : r->epoch;
    state->uniform_until = !uniform ? 0 : whole ? ALWAYS : r->epoch;
    state->is_lone = uniform;
    if (uniform && !state->is_listed) {
        state->is_listed = true;
        r->lone[r->lone_count++] = reg;
    }
    return values_of(r, reg);
}

uint64_t *register_amend(Registers *r, Reg reg) {
    r->states[reg].uniform_until = 0;
    return (uint64_t *)register_read(r, reg, false);
}

uint32_t first_doubt(Registers *r, Reg reg) {
    Lanes active = r->active;
    if (r->states[reg].definedness != REGISTER_DEFINED)
        LANES_EACH(lane, active)
    if (doubt_of(r, reg, lane).bits)
        return lane;
    r->states[reg].defined_until = MAX(r->states[reg].defined_until, r->epoch);
    return r->lanes;
}

void doubt_set(Registers *r, Reg reg, uint32_t lane, Doubt doubt) {
    if (doubt.bits)
        r->states[reg].defined_until = r->states[reg].uniform_until = 0;
    if (doubt.bits || r->states[reg].definedness != REGISTER_DEFINED)
        mixed(r, reg)[lane] = doubt;
}

Doubt doubt_spread(const Op *op, const uint64_t values[3], const Doubt doubts[3]) {
    const uint64_t bits[] = {doubts[0].bits, doubts[1].bits, doubts[2].bits};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (bits[i])
            return (Doubt){scalar_undefined(op->scalar, op->widths, values, bits),
                           doubts[i].origin};
    return (Doubt){0};
}
