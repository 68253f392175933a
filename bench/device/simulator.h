/* The simulator as a device: it runs a bundle's SPIR-V on the CPU, gives no times, and fails a run
 * with ERROR_WRONG where a kernel is right only by luck. See docs/reference/simulator.md.
 *
 * simulator/ has a decoder and an interpreter:
 *
 *   code, types, emit, lower_*, optimise  SPIR-V to a flat list of scalar operations, calls inlined
 *   scalar                      one table of arithmetic, with how undefined bits spread
 *   runner, machine, dispatch   a proof's runs, a bundle's buffers, and the order of workgroups
 *   workgroup, flow, registers  a workgroup's lanes, which run each operation together
 *   compute, subgroup, access   the operations
 *   memory, race, finding       what is known of each word, what orders accesses, and messages */
#pragma once

#include "device/device.h"

/* Needs no device, and any thread may call it. The bundle was compiled for `limits`. */
Runner *simulator_runner(const Scene *scene, const Bundle *bundle, const Limits *limits,
                         Error *err);
/* Whether such a runner has found a divergent barrier or a loop without end. */
bool simulator_would_hang(const Runner *runner);

/* Whether direct dispatches and the problem's buffers stay within these. */
bool simulator_fits(const Bundle *bundle, uint64_t invocations, uint64_t bytes);
