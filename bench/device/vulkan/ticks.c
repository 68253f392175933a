#include "device/vulkan/ticks.h"

/* Two crystals never quite agree, and some devices tick coarsely. */
#define CLOCK_MISMATCH 1.02
#define CLOCK_SLACK_US 5.0

bool ticks_to_us(const TickClock *clock, uint64_t start, uint64_t end, double *us, Error *err) {
    uint64_t mask = clock->valid_bits < 64 ? (UINT64_C(1) << clock->valid_bits) - 1 : UINT64_MAX;
    *us = (double)((end - start) & mask) * (double)clock->period_ns * 1e-3;
    bool possible = *us <= clock->wall_us * CLOCK_MISMATCH + CLOCK_SLACK_US;
    /* A counter may really wrap to zero, but then the time is plausible. */
    if (!(end & mask) && (!possible || !(start & mask)))
        return FAIL(err, ERROR_FAILED, "sample rejected: the driver wrote a zero end timestamp");
    return possible ||
           FAIL(err, ERROR_FAILED,
                "sample rejected: the device reports %.1f us, above the %.1f us of wall time", *us,
                clock->wall_us);
}
