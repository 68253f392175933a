/* Float64 arithmetic for making inputs and references. All pure. */
#pragma once

#include <math.h>

typedef struct {
    double x, y;
} Vector;

/* Rises from -1 to 1 and falls back, once for each unit of `phase`. Unlike a sine from the C
 * library, it is the same on every machine. */
static inline double triangle_wave(double phase) {
    return 1 - 4 * fabs(phase - floor(phase) - 0.5);
}
