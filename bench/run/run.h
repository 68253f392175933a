/* Runs configurations in a supervised child process, so that a kernel that hangs, crashes the
 * driver or loses the device costs one row. The calling process never loads a driver. */
#pragma once

#include "device/device.h"
#include "measure/sampler.h"
#include "sweep/sweep.h"

/* The devices of the chosen kind, and the chosen one as meter_probe describes it. From `arena`. */
json_t *run_list_devices(Arena *arena, const DeviceParams *choice, Error *err);
json_t *run_probe_device(Arena *arena, const DeviceParams *choice, Error *err);

typedef struct {
    DeviceParams choice;
    const json_t *device; /* from run_probe_device */
    Sweep sweep;
    const json_t *finished; /* optional: rows by key; their configurations are not run again */

    bool timed;    /* otherwise configurations are only proved */
    bool robust;   /* keeps robust buffer access on while timing */
    bool sanitize; /* runs each bundle in the simulator first */
    bool detailed; /* adds `plan` to rows, with `statistics` for each pass */
    StoppingRule rule;
    double pause_s;   /* idles this long before timing each configuration */
    const char *dump; /* a folder for the problem's buffers */

    /* Called once for each configuration. A row has the results' columns as members, and the lists
     * `passes` and `raw_us`. `resumed` rows come from `finished`. */
    bool (*on_row)(void *context, const Config *config, json_t *row, bool resumed, Error *err);
    /* Optional. Called with facts about the run as a whole, as they become known. */
    bool (*on_facts)(void *context, json_t *facts, Error *err);
    void *context;
} RunParams;

/* True once every configuration has had its row, whatever their status. */
bool run_supervised(const RunParams *params, Error *err);
