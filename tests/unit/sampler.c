/* The sampler and the canary, on a made-up device. */
#include "unit.h"

#include "base/hash.h"
#include "measure/sampler.h"

#include <stdlib.h>

#define KERNEL_US 50.0
#define CANARY_US 100.0
#define LOAD_S 0.004
#define IDLE_SLOWDOWN 3.0 /* with no variance, as on a GPU whose clock has dropped */
#define RECOVERY_S 0.25

typedef struct {
    double now_s;
    double owed_s;    /* load that is needed before the clock returns */
    double slowdown;  /* a lasting one */
    double noise;     /* the share by which samples scatter */
    double sample_s;  /* what one costs, with its eviction */
    double longest_s; /* of the batches */
    unsigned batches, canaries, draws;
    unsigned sag_at;   /* the clock drops during this batch, from 1 */
    unsigned refusals; /* batches that still fail with `refusal` */
    ErrorKind refusal;
    uint32_t frames, taken;
} Device;

static Device device;
static Steady steady;
static Samples samples;

/* Keeps the device busy, and returns how much slower than usual it ran. */
static double work_for(double seconds) {
    double factor = device.owed_s > 0 ? IDLE_SLOWDOWN : device.slowdown;
    device.now_s += seconds * factor;
    device.owed_s -= seconds * factor;
    return factor;
}

static bool canary(void *context, bool load, double *us, Error *failure) {
    (void)context;
    (void)failure;
    device.canaries++;
    work_for(load ? LOAD_S : 0);
    *us = CANARY_US * work_for(CANARY_US * 1e-6);
    return true;
}

static double clock_s(void *context) {
    (void)context;
    return device.now_s;
}

static bool take(void *context, uint32_t first, uint32_t count, double *us, Error *failure) {
    (void)context;
    double start = device.now_s;
    device.taken += count;
    if (++device.batches == device.sag_at)
        device.owed_s = RECOVERY_S;
    if (device.refusals && device.refusals--)
        return FAIL(failure, device.refusal, "sample rejected: made up");
    for (uint32_t i = 0; i < count; i++) {
        double scatter = device.noise * (2 * random_unit(random_at(1, device.draws++)) - 1);
        us[i] = KERNEL_US * (1 + (first + i) % device.frames) * (1 + scatter) *
                work_for(device.sample_s);
    }
    device.longest_s = MAX(device.longest_s, device.now_s - start);
    return true;
}

static void prepare(void) {
    device = (Device){.slowdown = 1, .sample_s = 1e-3, .frames = 1, .owed_s = RECOVERY_S};
    steady = (Steady){.canary = canary,
                      .now = clock_s,
                      .tolerance = 0.03,
                      .hopeless = 0.25,
                      .warm_up_s = 0.5,
                      .patience_s = 2};
}

static void start(void) {
    prepare();
    assert_ok(steady_start(&steady, &err));
}

static bool measure(bool unwatched) {
    SamplerParams params = {.take = take,
                            .width = 1,
                            .frames = device.frames,
                            .most_batch = MOST_BATCH,
                            .sample_s = device.sample_s,
                            .rule = {DEFAULT_LEAST_SAMPLES, 0.01, 0.3},
                            .steady = &steady,
                            .unwatched = unwatched};
    bool ok = sampler_run(&params, &samples, &err);
    arena_adopt(&arena, samples.us);
    return ok;
}

static void assert_steady_result(void) {
    assert_ok(measure(false));
    assert_string_equal(samples.doubt, "");
    for (uint32_t i = 0; i < samples.count; i++)
        assert_near(samples.us[i], KERNEL_US, KERNEL_US * device.noise);
}

TEST(the_reference_is_taken_once_the_clock_is_up) {
    start();
    assert_near(steady.reference_us, CANARY_US, 0);
}

TEST(a_quiet_kernel_takes_the_least_samples) {
    start();
    assert_steady_result();
    assert_int_equal(samples.count, DEFAULT_LEAST_SAMPLES);
    assert_int_equal(samples.discarded, 0);
}

TEST(sampling_waits_for_a_clock_that_dropped_in_a_pause) {
    start();
    device.owed_s = RECOVERY_S;
    assert_steady_result();
    assert_near(samples.canary_us, CANARY_US, 0);
}

TEST(a_batch_during_which_the_clock_sags_is_taken_again) {
    start();
    device.sag_at = 1;
    assert_steady_result();
    assert_int_equal(samples.count, DEFAULT_LEAST_SAMPLES);
    assert_true(samples.discarded > 0);
    assert_int_equal(samples.count + samples.discarded, device.taken);
    assert_int_equal(
        json_get_count(arena_json(&arena, steady_to_json(&steady)), "discarded_batches"), 1);
}

TEST(a_sag_in_a_later_batch_spoils_no_sample) {
    start();
    device.noise = 0.05;
    device.sample_s = 1e-4;
    device.sag_at = 2;
    assert_ok(measure(false));
    assert_true(samples.discarded > 0);
    for (uint32_t i = 0; i < samples.count; i++)
        assert_near(samples.us[i], KERNEL_US, KERNEL_US * device.noise);
}

TEST(a_noisy_kernel_is_sampled_until_its_median_is_known) {
    start();
    device.noise = 0.05;
    device.sample_s = 1e-4;
    assert_steady_result();
    assert_true(samples.count > DEFAULT_LEAST_SAMPLES);
    assert_true(stats_spread(samples.estimate) <= 0.01);
}

TEST(a_kernel_that_never_settles_is_unstable_in_time) {
    start();
    device.noise = 0.9;
    double before = device.now_s;
    assert_ok(measure(false));
    assert_says(samples.doubt, "the median is known only to");
    assert_near(device.now_s - before, 0.31, 0.01);
}

TEST(a_slight_lasting_slowdown_is_unstable) {
    start();
    device.slowdown = 1.1;
    assert_ok(measure(false));
    assert_says(samples.doubt, "10% slower");
    device.slowdown = 1;
    assert_steady_result();
}

TEST(discarding_every_sample_gives_a_cause_and_no_time) {
    start();
    device.slowdown = 3;
    double before = device.now_s;
    assert_refused(measure(false), ERROR_FAILED, "3.0 times slower");
    assert_int_equal(samples.count, 0);
    assert_int_equal(samples.discarded, device.taken);
    assert_near(samples.estimate.median, 0, 0);
    assert_true(device.now_s - before < 2 * steady.patience_s);
}

TEST(a_rejected_batch_is_taken_again_but_not_for_ever) {
    start();
    device.refusal = ERROR_FAILED;
    device.refusals = 1;
    assert_steady_result();
    assert_true(samples.discarded > 0);
    assert_int_equal(samples.count + samples.discarded, device.taken);
    device.refusals = UINT32_MAX;
    assert_refused(measure(false), ERROR_FAILED, "sample rejected");
}

TEST(a_lost_device_is_not_called_again) {
    start();
    device.refusal = ERROR_LOST;
    device.refusals = 1;
    unsigned canaries = device.canaries;
    assert_refused(measure(false), ERROR_LOST, "made up");
    assert_int_equal(device.batches, 1);
    assert_int_equal(device.canaries, canaries + 1);
}

TEST(timestamps_that_stand_still_are_refused) {
    start();
    device.slowdown = 0;
    assert_refused(measure(false), ERROR_FAILED, "do not advance");
}

TEST(batches_stay_far_inside_a_watchdog) {
    start();
    device.sample_s = 0.3;
    assert_steady_result();
    assert_true(device.longest_s < 0.5);
}

TEST(work_on_the_host_is_not_held_to_the_canary) {
    start();
    device.slowdown = 3;
    unsigned canaries = device.canaries;
    assert_ok(measure(true));
    assert_string_equal(samples.doubt, "");
    assert_int_equal(device.canaries, canaries);
}

TEST(frames_are_sampled_in_whole_laps) {
    start();
    device.frames = 7;
    device.sample_s = 0.02; /* so that batches end within a lap */
    assert_ok(measure(false));
    assert_int_equal(samples.count, 7 * DEFAULT_LEAST_SAMPLES);
    assert_near(samples.estimate.median, 4 * KERNEL_US, 0);
    assert_near(samples.worst_us, 7 * KERNEL_US, 0);
    assert_string_equal(samples.doubt, "");
}

SUITE(sampler, CASE(the_reference_is_taken_once_the_clock_is_up),
      CASE(a_quiet_kernel_takes_the_least_samples),
      CASE(sampling_waits_for_a_clock_that_dropped_in_a_pause),
      CASE(a_batch_during_which_the_clock_sags_is_taken_again),
      CASE(a_sag_in_a_later_batch_spoils_no_sample),
      CASE(a_noisy_kernel_is_sampled_until_its_median_is_known),
      CASE(a_kernel_that_never_settles_is_unstable_in_time),
      CASE(a_slight_lasting_slowdown_is_unstable),
      CASE(discarding_every_sample_gives_a_cause_and_no_time),
      CASE(a_rejected_batch_is_taken_again_but_not_for_ever),
      CASE(a_lost_device_is_not_called_again), CASE(timestamps_that_stand_still_are_refused),
      CASE(batches_stay_far_inside_a_watchdog), CASE(work_on_the_host_is_not_held_to_the_canary),
      CASE(frames_are_sampled_in_whole_laps))
