#include "measure/stats.h"

#include "base/arena.h"

#include <math.h>
#include <stdlib.h>

#define TAIL 0.025

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The largest k for which k or fewer of `count` values lie below the true median no more than TAIL
 * of the time. */
static size_t lower_rank(size_t count) {
    double log_term = -(double)count * log(2.0), mass = exp(log_term);
    for (size_t k = 0;; k++) {
        log_term += log((double)(count - k) / (double)(k + 1));
        mass += exp(log_term);
        if (mass > TAIL)
            return k;
    }
}

static Estimate estimate_strided(const double *values, size_t count, size_t stride) {
    if (!count)
        return (Estimate){0};
    double *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[i * stride];
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    size_t rank = lower_rank(count);
    Estimate estimate = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[rank],
                         sorted[count - 1 - rank]};
    free(sorted);
    return estimate;
}

Estimate stats_estimate(const double *values, size_t count) {
    return estimate_strided(values, count, 1);
}

double stats_median(const double *values, size_t count, size_t stride) {
    return estimate_strided(values, count, stride).median;
}

double stats_spread(Estimate estimate) {
    double reach = MAX(estimate.high - estimate.median, estimate.median - estimate.low);
    return reach > 0 ? reach / estimate.median : 0;
}
