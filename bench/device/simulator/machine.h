/* A bundle, decoded, with its buffers. For one thread. */
#pragma once

#include "device/simulator/memory.h"
#include "plan/bundle.h"

typedef struct {
    const Bundle *bundle;
    Limits limits;
    Code **codes; /* by pass; NULL for a fill or a copy */
    Memory *buffers;
    bool *written; /* by buffer: whether a pass can */
    bool polls;    /* as any of the codes does */

    /* A step is one operation of one invocation. */
    uint64_t budget; /* of a workgroup */
    uint64_t steps;  /* of this run so far */
    bool would_hang; /* the last finding could hang a real device */
    uint32_t now;    /* moves on at each fence, barrier and change of workgroup */
    Arena arena;
} Machine;

/* `bundle` is compiled, and outlives the machine. Its inputs are the caller's to set. What the
 * simulator cannot run is ERROR_UNSUPPORTED. */
Machine *machine_create(const Bundle *bundle, const Limits *limits, Error *err);
void machine_destroy(Machine **machine);

/* Makes outputs and scratch undefined. */
bool machine_poison(Machine *machine, Error *err);

/* What a pass binds to a buffer region of its code. */
Range region_range(const Pass *pass, const Region *region);

/* A phrase such as "word 3 of 'sums', which nothing had written when scan.comp:9 read it". */
const char *machine_origin(Arena *arena, const Machine *machine, Origin origin);
