/* One configuration on its way to a row. Each step does nothing once an earlier one has failed. */
#pragma once

#include "measure/timing.h"
#include "platform/thread.h"
#include "run/run.h"

enum { KEY_SIZE = 17 };

/* What the trials on one input share. */
typedef struct {
    const RunParams *params;
    Rig *rig;
    Scene *scene;
    Error failure; /* why there is no scene */
    Arena arena;
    Output output, spare_output;
    Stream streams[2]; /* by CacheState */
    bool has_stream[2];
} Bench;

void bench_load(Bench *bench, const Config *config);
void bench_unload(Bench *bench);
/* Leaves the last output to whoever is checking it, until the next swap. */
void bench_swap_outputs(Bench *bench);

typedef struct {
    Bench *bench;
    const Config *config;
    size_t index;
    Thread *thread;

    Bundle bundle;
    const char *program; /* a peer's */
    char key[KEY_SIZE];
    bool skipped; /* its key is among the finished */
    Error error;
    json_t *row, *times; /* times join the row only if all went well */
    Output output;
} Trial;

/* Planning sets `key` and `skipped`, and building makes the pipelines. trial_prepare does both. Any
 * thread may call them. */
void trial_plan(Trial *trial);
void trial_build(Trial *trial);
void trial_prepare(void *trial);

bool trial_is_host_timed(const Trial *trial);

/* Proves and times. If true, the last timed output awaits trial_check, which any thread may call.
 */
bool trial_measure(Trial *trial);
void trial_check(Trial *trial);

/* The caller owns the row. Any thread may call it. */
json_t *trial_row(Trial *trial);
void trial_free(Trial *trial);
