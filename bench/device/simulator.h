/* The simulator as a device: it runs a bundle's SPIR-V on the CPU, gives no times, and fails a run
 * with ERROR_WRONG where a kernel is right only by luck. docs/simulator.md lists what it finds. */
#pragma once

#include "device/device.h"

/* Needs no device, and any thread may call it. The bundle was compiled for `limits`. */
Runner *simulator_runner(const Scene *scene, const Bundle *bundle, const Limits *limits,
                         Error *err);
/* Whether such a runner has found a divergent barrier or a loop without end. */
bool simulator_would_hang(const Runner *runner);

/* Whether direct dispatches and the problem's buffers stay within these. */
bool simulator_fits(const Bundle *bundle, uint64_t invocations, uint64_t bytes);
