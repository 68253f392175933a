#include "unit.h"

#include "device/webgpu/clock.h"

#define SUBMIT_US 300.0
#define EVICT_US 90.0
enum { PASSES = 2, SAMPLES = 4 };

/* Its first pass takes a quarter of a run, and a cold run half as long again as a hot one. */
typedef struct {
    Clock clock;
    double run_us, evict_us, now_us;
} MadeUp;

static double read_clock(const MadeUp *gpu) {
    return floor(gpu->now_us / gpu->clock.step_us) * gpu->clock.step_us;
}

static bool take(void *context, Spans spans, double *us, BatchSpan *whole, Error *unused) {
    (void)whole;
    (void)unused;
    MadeUp *gpu = context;
    const double done[] = {0, 0.25, 1}, run_us = gpu->run_us * (spans.cold ? 1.5 : 1);
    for (uint32_t i = 0; i < spans.count * (spans.per_pass ? PASSES : 1); i++) {
        double share =
            spans.per_pass ? done[i % PASSES + 1] - done[i % PASSES] : done[spans.passes];
        double start = read_clock(gpu);
        gpu->now_us += gpu->clock.on_host ? SUBMIT_US : 0;
        gpu->now_us +=
            spans.repeat * (share * run_us + (spans.cold && spans.evicts_inside) * gpu->evict_us);
        us[i] = read_clock(gpu) - start;
        gpu->now_us += 17.3;
    }
    return true;
}

static bool sample(MadeUp gpu, Batch batch, double *us) {
    Timer timer = {.clock = gpu.clock, .passes = PASSES, .take = take, .context = &gpu};
    batch.count = SAMPLES;
    return timer_sample(&timer, batch, us, &err);
}

TEST(every_clock_gives_the_runs_own_time) {
    const Clock clocks[] = {{false, 0.032}, {false, 1.024}, {false, 65.536}, {true, 100}};
    const double runs_us[] = {4, 61, 900, 30000};
    for (size_t i = 0; i < COUNT_OF(clocks) * COUNT_OF(runs_us) * 4; i++) {
        Batch batch = {.cold = i & 1, .per_pass = i & 2};
        MadeUp gpu = {clocks[i / 4 % COUNT_OF(clocks)], runs_us[i / 4 / COUNT_OF(clocks)], EVICT_US,
                      0};
        double us[SAMPLES * PASSES], whole_us = gpu.run_us * (batch.cold ? 1.5 : 1);
        assert_ok(sample(gpu, batch, us));
        for (size_t k = 0; k < SAMPLES; k++)
            assert_near(us[batch.per_pass ? k * PASSES + 1 : k],
                        whole_us * (batch.per_pass ? 0.75 : 1), 0.02 * whole_us);
    }
}

TEST(a_run_that_the_evictions_would_drown_gets_no_time) {
    MadeUp gpu = {.clock = {.step_us = 100}, .run_us = 10, .evict_us = 5000};
    double us[SAMPLES];
    assert_refused(sample(gpu, (Batch){.cold = true}, us), ERROR_UNSUPPORTED, "cache=hot");
    assert_ok(sample(gpu, (Batch){0}, us));
    gpu.run_us = 0;
    assert_refused(sample(gpu, (Batch){0}, us), ERROR_UNSUPPORTED, "too short");
}

static Clock detected(double a, double b, double c, double d) {
    return clock_detect((double[]){0, a, b, c, d, d + a}, 6, 250);
}

TEST(the_step_shows_in_a_few_readings) {
    assert_near(detected(6400, 6432, 12800, 12864).step_us, 0.032, 1e-9);
    assert_near(detected(3e5, 5e5, 7e5, 9e5).step_us, 100, 1e-9);
    assert_near(detected(0, 104167, 104167, 312500).step_us, 104.167, 1e-9);
    assert_false(detected(0, 104167, 104167, 312500).on_host);
}

TEST(timestamps_that_are_missing_still_or_backwards_leave_the_hosts_clock) {
    const Clock clocks[] = {clock_detect(NULL, 0, 250), detected(0, 0, 0, 0),
                            detected(64, -1, -1, 128), detected(64, 128, 96, 256)};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        assert_true(clocks[i].on_host);
        assert_near(clocks[i].step_us, 250, 0);
    }
}

SUITE(clock, CASE(every_clock_gives_the_runs_own_time),
      CASE(a_run_that_the_evictions_would_drown_gets_no_time),
      CASE(the_step_shows_in_a_few_readings),
      CASE(timestamps_that_are_missing_still_or_backwards_leave_the_hosts_clock))
