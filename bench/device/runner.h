/* Something that solves one scene on a device, and can be proved and timed: a bundle, the problem's
 * own loop, or a peer program. For one thread. */
#pragma once

#include "problem/problem.h"

/* As group counts, POISON would be a dispatch that never ends. */
#define INDIRECT_POISON 3

enum { MOST_TIMESTAMPS = 4096 };

typedef struct Runner Runner;

/* A whole batch, by each clock. */
typedef struct {
    double device_us, host_us;
} BatchSpan;

typedef struct {
    uint32_t first, count; /* sample k runs on frame k modulo the scene's frames */
    bool per_pass;         /* a time for each pass of each sample, not one for the sample */
    bool lead_in;          /* an untimed run comes first, since the first also loads the code */
    bool cold;             /* caches are emptied, untimed, before each sample */
    Runner *evictor;       /* what empties them, for a runner of the same device */
    BatchSpan *span;       /* optional, for a gauge; each sample's own time may then be rough */
} Batch;

struct Runner {
    const Scene *scene; /* NULL for a gauge */
    bool on_device;     /* so the canary applies */
    bool robust;        /* samples run with robust buffer access */
    bool sees_strays;   /* a run fails on any access out of bounds */
    bool is_remote;     /* `read` crosses a link, so its time says nothing of the device */
    uint64_t scratch_bytes;
    uint32_t pass_count; /* 0 where passes cannot be timed apart */
    double upload_us;    /* writing the scene's inputs once; 0 where that is not known */

    /* Fills outputs and scratch with POISON. */
    bool (*poison)(Runner *runner, Error *err);
    /* Gives the following runs a frame of `input`, which is the scene or a variant of it. */
    bool (*load)(Runner *runner, const Scene *input, uint32_t frame, Error *err);
    /* One run. Clears nothing. */
    bool (*run)(Runner *runner, Error *err);
    /* The whole of an output, or of any buffer of a bundle, as the last run or sample left it. */
    bool (*read)(Runner *runner, uint32_t buffer, void *into, Error *err);
    /* Optional: whether an input still holds what the scene has at `frame`. */
    bool (*intact)(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err);
    /* Optional: the checker refused `output`; puts the cause before `err`, if it can find it. It
     * may run the frame again. */
    void (*explain)(Runner *runner, const Output *output, Error *err);
    /* NULL on a device that gives no times. Times that cannot be right are ERROR_FAILED. */
    bool (*sample)(Runner *runner, Batch batch, double *us, Error *err);
    void (*destroy)(Runner *runner);
};

static inline void runner_destroy(Runner **runner) {
    if (*runner)
        (*runner)->destroy(*runner);
    *runner = NULL;
}
