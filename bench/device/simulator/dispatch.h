/* Runs a bundle's passes, and each pass's workgroups in the order of a schedule. Deterministic. */
#pragma once

#include "device/simulator/machine.h"
#include "device/simulator/schedule.h"

/* Stops with ERROR_WRONG at the first thing that Vulkan forbids or does not promise. */
bool dispatch_all(Machine *machine, Schedule schedule, Error *err);
