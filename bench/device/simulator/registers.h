/* A workgroup's registers: a value for each lane, and which of its bits are undefined.
 *
 * Much of a shader computes the same in every lane. Such a value is computed in the first active
 * lane alone, and copied to the others only if they come to need it. */
#pragma once

#include "device/simulator/memory.h"

/* Which bits of a value depend on something undefined. */
typedef struct {
    uint64_t bits;
    Origin origin;
} Doubt;

typedef enum { REGISTER_DEFINED, REGISTER_MIXED, REGISTER_UNSET } Definedness;

typedef struct {
    Definedness definedness; /* over all lanes */
    /* The last epochs in which its active lanes are known to be all defined, and also all alike. */
    uint64_t defined_until, uniform_until;
    bool is_lone;   /* only the first active lane holds the value */
    bool is_listed; /* among `lone` */
} RegisterState;

typedef struct {
    uint32_t lanes, pass;
    uint16_t active_lanes[CODE_MOST_LANES];
    Lanes active;
    uint64_t epoch;   /* moves on whenever a lane becomes active */
    uint64_t *values; /* for each register, each lane's */
    Doubt *doubts;    /* the same, but only of mixed registers */
    RegisterState *states;
    Reg *lone;
    uint32_t lone_count;
} Registers;

/* Sets the constants, and makes all lanes active. The memory is the arena's. */
bool registers_create(Registers *r, Arena *arena, const Code *code, uint32_t pass, Error *err);
/* Call before the active lanes change. `some_join` unless lanes only leave. */
void registers_flush(Registers *r, bool some_join);
/* Activates all lanes, for a new workgroup. */
void registers_restart(Registers *r);
void register_unset(Registers *r, Reg reg);

static inline bool is_uniform(const Registers *r, Reg reg) {
    return r->states[reg].uniform_until >= r->epoch;
}

/* The lanes that an operation must run in: one, if all its operands are uniform. */
static inline Lanes lanes_for(const Registers *r, bool uniform) {
    return (Lanes){r->active.at, uniform ? 1 : r->active.count};
}

/* By lane. Holds the first active lane's value if `uniform`, and otherwise every active lane's. */
const uint64_t *register_read(Registers *r, Reg reg, bool uniform);
/* Room for the same, after which they count as defined, until doubt_set says otherwise. A register
 * is `temporary` if its other lanes do not matter. */
uint64_t *register_write(Registers *r, Reg reg, bool uniform, bool temporary);
/* For a write to only some active lanes, each with its doubt_set. */
uint64_t *register_amend(Registers *r, Reg reg);

/* The first active lane in which a register is undefined, or `lanes`. */
uint32_t first_doubt(Registers *r, Reg reg);

static inline bool has_doubt(Registers *r, Reg reg) {
    return r->states[reg].defined_until < r->epoch && first_doubt(r, reg) < r->lanes;
}

static inline Doubt doubt_of(const Registers *r, Reg reg, uint32_t lane) {
    if (r->states[reg].definedness == REGISTER_MIXED)
        return r->doubts[(size_t)reg * r->lanes + lane];
    if (r->states[reg].definedness == REGISTER_UNSET)
        return (Doubt){UINT64_MAX, {r->pass + 1, CODE_MOST_OPS, reg}};
    return (Doubt){0};
}

/* Of a register that is not lone. */
void doubt_set(Registers *r, Reg reg, uint32_t lane, Doubt doubt);
/* The doubt about the result of an operation's scalar. */
Doubt doubt_spread(const Op *op, const uint64_t values[3], const Doubt doubts[3]);
