/* Order statistics. Pure. */
#pragma once

#include <stddef.h>

typedef struct {
    double median, low, high;
} Estimate;

/* The median, and a 95% interval that assumes nothing of the distribution. Below six values the
 * interval is their range, and with none all is zero. */
Estimate stats_estimate(const double *values, size_t count);

/* The median of values[0], values[stride], and so on. */
double stats_median(const double *values, size_t count, size_t stride);

/* How far the interval's farther end is from the median, as a share of it. */
double stats_spread(Estimate estimate);
