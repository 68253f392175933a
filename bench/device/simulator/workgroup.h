/* The steps behind dispatch_all. All of a workgroup's lanes that are at one operation run it
 * together. Races are found from what orders two accesses, not from the order that they came in. */
#pragma once

#include "device/simulator/machine.h"
#include "device/simulator/registers.h"
#include "device/simulator/schedule.h"

enum { LANE_WORDS = CODE_MOST_LANES / 64 };
/* A poll that changes nothing counts against the budget as this many steps. */
enum { STEPS_PER_POLL = 1 << 10, POLLS_BEFORE_SLEEP = 1 << 10 };

/* Set in an offset whose index was out of range, above that operation and the index. */
#define STRAY (UINT64_C(1) << 63)

typedef struct {
    uint64_t words[LANE_WORDS];
} LaneSet;

/* Lanes that will go on from one operation. */
typedef struct {
    uint32_t op;
    LaneSet lanes;
} Waiting;

/* One lane's part in an access. */
typedef struct {
    uint64_t address;
    uint16_t lane;
    uint8_t kind;
    bool repeats; /* a store of what was there already */
} Touch;

typedef struct {
    Memory *memory;
    uint32_t size;
    uint64_t bits;   /* a mask of the value's */
    AccessKind kind; /* of all, except in a compare-and-exchange */
    Touch *at;
    uint32_t count;
} Touches;

/* The part of a memory that a region is. */
typedef struct {
    Memory *memory;
    uint64_t offset, size;
    bool can_race; /* the pass writes to that memory */
} Window;

/* Accesses before these times are ordered before all that follows a barrier. */
typedef struct {
    uint32_t reads, shared_writes, buffer_writes;
} Settled;

/* What a lane has released by fences, has seen released through atomics, and has acquired. */
typedef struct {
    Horizon released, seen, acquired;
} Knowledge;

typedef struct {
    uint32_t start;
    uint64_t workgroup;
} Turn;

/* One pass as it runs. */
typedef struct {
    Arena arena;
    Machine *machine;
    uint32_t pass;
    const Code *code;
    uint32_t groups[3];
    Schedule schedule;
    uint16_t local_index[CODE_MOST_LANES]; /* by lane; a subgroup is consecutive lanes */
    LIST_OF(Turn) turns;
    uint32_t atomics_to_stall; /* 0 once a workgroup has, or if none will */
    Memory push;
    Error *err;
} Dispatch;

typedef struct {
    Dispatch *dispatch;
    const Code *code;
    uint64_t index;
    uint32_t id[3];
    const Op *op; /* the one that runs */

    Registers registers;
    Window *windows; /* by region */
    Memory *shared;  /* by region */
    Touch touches[CODE_MOST_LANES];

    LIST_OF(Waiting) waiting; /* the last goes on from the earliest operation */
    LaneSet asleep;           /* subgroups that wait for others of the workgroup */
    bool is_split;            /* some have slept since the last barrier */
    LaneSet arrived;          /* at `barrier` */
    uint32_t arrived_count;
    const Op *barrier;

    uint64_t steps;
    uint64_t idle_polls; /* since it last changed memory */
    uint64_t slept_at;   /* how many there were when subgroups last gave way */
    const Op *poll;      /* the latest of them, and its address */
    uint64_t polled;
    bool stalls;

    uint32_t started, stalled, resumed; /* times */
    Settled fenced, settled, settled_in_subgroup[CODE_MOST_LANES / LEAST_SUBGROUP];
    Knowledge knowledge[CODE_MOST_LANES];
    bool has_knowledge;
} Workgroup;

/* Room for the result of the operation that runs. */
static inline uint64_t *result_of(Workgroup *w, bool uniform) {
    return register_write(&w->registers, w->op->out, uniform, w->op->temporary);
}

static inline uint32_t op_index(const Workgroup *w) {
    return (uint32_t)(w->op - w->code->ops.items);
}

static inline const Op *op_of(const Workgroup *w, Access access) {
    return &w->code->ops.items[access.who / CODE_MOST_LANES];
}

static inline Origin origin_here(const Workgroup *w, uint64_t address) {
    return (Origin){w->dispatch->pass + 1, op_index(w), (uint32_t)address};
}

/* workgroup.c. A workgroup's memory serves one after another of a pass, and lies in its arena. */
Workgroup *workgroup_create(Dispatch *dispatch);
bool workgroup_start(Workgroup *w, uint64_t index);
void workgroup_free(Workgroup *w);

/* flow.c: runs it until it ends or `stalls`. This and all below are false after a finding. */
bool workgroup_run(Workgroup *w);

/* compute.c */
void run_scalar(Workgroup *w);
bool run_index(Workgroup *w);
bool run_local(Workgroup *w);

/* subgroup.c */
void run_subgroup(Workgroup *w);

/* access.c */
bool run_access(Workgroup *w);

/* race.c */
bool race_check(Workgroup *w, const Touches *t);
bool race_exchange(Workgroup *w, Memory *memory, const Touch *touch);
void run_fence(Workgroup *w);
void run_barrier(Workgroup *w);

/* finding.c: each sets the error. */
bool found_stray(const Workgroup *w, uint32_t lane, uint64_t offset);
bool found_undefined(Workgroup *w, Reg reg, const char *use);
bool found_race(const Workgroup *w, const Memory *memory, const Touch *touch, Access earlier,
                AccessKind earlier_kind);
bool found_divergence(const Workgroup *w);
bool found_no_end(const Workgroup *w);
