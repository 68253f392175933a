/* What run, verify and profile all do before the first row. Everything lives in the options' arena.
 */
#pragma once

#include "cli/options.h"
#include "results/folder.h"
#include "run/run.h"

typedef struct {
    const Options *options;
    Catalog catalog;
    SweepParams sweep;
    RunParams run; /* still without its sweep and its callbacks */
    bool assumed;  /* no device has been asked yet, and the limits are limits_assumed's */
} Setup;

/* Opens the catalog and the datasets. */
bool setup_start(Setup *setup, const Options *options, Error *err);
/* Probes the device, and takes its limits. */
bool setup_device(Setup *setup, Error *err);

/* Expands the operand, a problem, preset or sweep file, for the device, and takes this shard of it.
 * A mistake in it is reported before a missing device is. */
bool setup_sweep(Setup *setup, Error *err);
bool setup_shard(Setup *setup, Error *err);

/* Says which device runs, and what to know of it. */
void setup_announce(const Setup *setup);
Results *setup_results(const Setup *setup, Error *err);
