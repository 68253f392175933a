#include "unit.h"

#include "base/hash.h"
#include "measure/stats.h"

static Estimate of_ranks(size_t count) {
    double *values = arena_allocate(&arena, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(count - i);
    return stats_estimate(values, count);
}

TEST(the_median_ignores_order_and_outliers) {
    assert_near(stats_median((double[]){9, 1, 1e9, 4, 5}, 5, 1), 5, 0);
    assert_near(stats_median((double[]){4, 1, 3, 2}, 4, 1), 2.5, 0);
    assert_near(stats_median((double[]){1, 50, 2, 60, 3, 70}, 3, 2), 2, 0);
}

/* The ranks of the sign test's interval, from the binomial distribution. */
TEST(the_interval_has_the_binomial_ranks) {
    static const size_t RANKS[][3] = {
        {1, 1, 1},   {5, 1, 5},     {6, 1, 6},        {10, 2, 9},
        {20, 6, 15}, {100, 40, 61}, {1000, 469, 532}, {100000, 49690, 50311}};
    for (size_t i = 0; i < COUNT_OF(RANKS); i++) {
        Estimate estimate = of_ranks(RANKS[i][0]);
        assert_near(estimate.low, RANKS[i][1], 0);
        assert_near(estimate.high, RANKS[i][2], 0);
    }
}

TEST(the_interval_holds_a_skewed_median_95_times_in_100) {
    enum { TRIALS = 2000, COUNT = 30 };
    unsigned held = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        double values[COUNT];
        for (unsigned i = 0; i < COUNT; i++)
            values[i] = -log(1 - (double)random_unit(random_at(trial, i)));
        Estimate estimate = stats_estimate(values, COUNT);
        held += estimate.low <= log(2) && log(2) <= estimate.high;
    }
    assert_in_range(held, TRIALS * 94 / 100, TRIALS * 98 / 100);
}

TEST(the_spread_is_the_farther_end) {
    assert_near(stats_spread((Estimate){100, 99, 103}), 0.03, 1e-12);
    assert_near(stats_spread((Estimate){100, 95, 101}), 0.05, 1e-12);
}

TEST(no_values_give_no_nan) {
    Estimate estimate = stats_estimate(NULL, 0);
    assert_near(estimate.median, 0, 0);
    assert_near(stats_spread(estimate), 0, 0);
}

SUITE(stats, CASE(the_median_ignores_order_and_outliers), CASE(the_interval_has_the_binomial_ranks),
      CASE(the_interval_holds_a_skewed_median_95_times_in_100), CASE(the_spread_is_the_farther_end),
      CASE(no_values_give_no_nan))
