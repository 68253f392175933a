/* Turns a pair of timestamps into a time, or refuses them. Pure. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    uint32_t valid_bits; /* 1 to 64 */
    float period_ns;
    double wall_us; /* how long the host waited for the submission that holds the pair */
} TickClock;

bool ticks_to_us(const TickClock *clock, uint64_t start, uint64_t end, double *us, Error *err);
