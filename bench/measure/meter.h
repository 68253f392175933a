/* What every measurement on a device shares: the cache evictor, the canary, and the device's fixed
 * costs. It needs only the device's function table. For one thread. */
#pragma once

#include "device/device.h"
#include "measure/sampler.h"

/* One of the harness's own bundles, from kernels/harness/gauges.lua, ready to run. */
typedef struct {
    Bundle bundle;
    Runner *runner;
} Gauge;

typedef struct {
    Arena arena;
    Device *device;
    Compiler *compiler;
    Texts folders; /* where gauges are looked for */

    /* Set by meter_calibrate. A device that times no bundle gets no gauges and no calibration. */
    Gauge evictor, canary;
    uint64_t evict_bytes;
    double evict_s;
    Steady steady;
    json_t *calibration;
} Meter;

/* Opens the device too. */
Meter *meter_open(const DeviceParams *params, Error *err);
void meter_close(Meter **handle);

/* Tests what drivers get wrong about themselves: the subgroup size, and whether long loops end
 * early. Corrects the device's limits and description. */
bool meter_probe(Meter *meter, Error *err);

/* Brings the device to its steady state and measures its fixed costs. Needed before any timing. */
bool meter_calibrate(Meter *meter, Error *err);
/* Sets `evictor` and `evict_s`, unless they are set. Needed before a cold sample. */
bool meter_ready_evictor(Meter *meter, Error *err);

/* Calls `function` of gauges.lua with `argument`, which it takes over. The gauge's outputs and
 * scratch start as poison. With a `scene`, it reads that scene's inputs, and counts as the device's
 * runner with a scene. A gauge starts zeroed, and needs gauge_destroy even after a failure. */
bool gauge_create(Meter *meter, const char *function, json_t *argument, const Scene *scene,
                  Gauge *gauge, Error *err);
/* Only the gauge's bundle. Any thread may call it. */
bool gauge_build(const Meter *meter, const char *function, json_t *argument, const Scene *scene,
                 Bundle *bundle, Error *err);
/* `failure` is NULL, or how the last call ended: after ERROR_LOST the runner is left alone. */
void gauge_destroy(Gauge *gauge, const Error *failure);
