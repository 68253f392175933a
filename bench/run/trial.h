/* One configuration on its way to a row. Each step does nothing once an earlier one has failed. */
#pragma once

#include "measure/measure.h"
#include "platform/thread.h"
#include "run/group.h"

enum { KEY_SIZE = 17 };

typedef struct {
    Group *group;
    const Config *config;
    size_t index;
    Thread *thread;
    Arena arena;
    Error error;

    Bundle bundle;
    bool planned;        /* the bundle is compiled, or the peer is found */
    bool in_browsers;    /* WebGPU at its default limits runs it */
    const char *program; /* a peer's */
    char key[KEY_SIZE];
    bool skipped; /* its key is among the finished */
    double compile_s;
    Verdict verdict;

    Output output;
    Stream stream;
    Measurement measurement;
} Trial;

/* Planning sets `key` and `skipped`, and building asks the simulator and makes the pipelines.
 * trial_prepare does both. Any thread may call them. */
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
