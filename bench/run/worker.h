/* The child process of run_supervised. Each message has one of these members:
 *
 *   facts   the device is ready, or something more is known of the run
 *   begin   the index of the configuration now on the device, with its `key` once that is known
 *   row     a finished row, with `index`
 *   skip    an index whose `key` is among the finished
 *   lost    the device is gone, and the row that lost it has been sent
 *   error   the run cannot go on; with `kind` */
#pragma once

#include "run/run.h"

#include <stdio.h>

/* Configurations that are being compiled or checked beside the one on the device. */
enum { MOST_IN_FLIGHT = 14 };

typedef struct {
    const RunParams *params;
    const size_t *pending; /* indexes into the sweep */
    size_t count;
    size_t solitary; /* this many first ones run with nothing beside them, to place a crash */
} Assignment;

bool worker_main(FILE *parent, void *assignment);
json_t *error_message(const Error *err);
