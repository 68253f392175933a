/* Something that solves one scene, and can be proved and timed: a plan on the device, the problem's
 * own loop, or a peer program. For one thread. */
#pragma once

#include "measure/rig.h"

typedef struct Runner Runner;

typedef struct {
    uint32_t first, count; /* sample k runs on frame k modulo the scene's frames */
    bool cold, per_pass;
    bool lead_in; /* an untimed run comes first, since a submission's first also loads the code */
} Batch;

struct Runner {
    const Scene *scene;
    bool on_device;  /* so the canary applies */
    bool host_clock; /* timed by the host, not by the device */
    bool robust;     /* samples run with robust buffer access */
    uint64_t scratch_bytes;
    uint32_t pass_count; /* 0 where passes cannot be timed apart */

    /* Fills outputs and scratch with POISON. */
    bool (*poison)(Runner *runner, Error *err);
    /* Gives the following runs a frame of `input`, which is the scene or its decoy. */
    bool (*load)(Runner *runner, const Scene *input, uint32_t frame, Error *err);
    /* One run. Clears nothing. */
    bool (*run)(Runner *runner, Error *err);
    bool (*read)(Runner *runner, uint32_t buffer, void *into, Error *err);
    /* Whether an input still holds what the scene has at `frame`. */
    bool (*intact)(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err);
    bool (*sample)(Runner *runner, Batch batch, double *us, Error *err);
    /* Optional. The caller owns the result. */
    json_t *(*statistics)(Runner *runner, uint32_t pass);
    void (*destroy)(Runner *runner);
};

/* Samples run without robust buffer access unless `robust` asks for it or the driver insists. */
Runner *runner_for_plan(Rig *rig, const Scene *scene, const Bundle *bundle, bool robust,
                        Error *err);
Runner *runner_for_host(const Scene *scene, Error *err);
/* docs/peers.md has the protocol. `settings` lists NAME=VALUE arguments. */
Runner *runner_for_peer(const Rig *rig, const Scene *scene, const char *program,
                        const json_t *settings, Error *err);

static inline void runner_destroy(Runner **runner) {
    if (*runner)
        (*runner)->destroy(*runner);
    *runner = NULL;
}
