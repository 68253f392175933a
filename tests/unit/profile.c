/* What a profile blames, for made-up passes on a device with a ceiling of 4000 GB/s. */
#include "unit.h"

#include "results/profile.h"

/* The pass moves 40 MB, which takes 10 us at the ceiling. */
static const char *bound_on(const char *device_type, double us, int groups, const char *cost) {
    const json_t *row = parsed(
        arena_format(&arena,
                     "{'device_type': '%s', 'passes': [{'median_us': %f, 'bytes': 40000000}], "
                     "'plan': {'passes': [{'groups': [%d, 1, 1], "
                     "'cost': {'bytes': 40000000, %s}}]}}",
                     device_type, us, groups, cost));
    const json_t *calibration = parsed("{'copy_gb_per_s': 4000.0, 'empty_dispatch_us': 2.0}");
    const json_t *passes = json_object_get(profile_create(&arena, row, calibration), "passes");
    return json_get_text(json_array_get(passes, 0), "bound_by");
}

static const char *bound(double us, int groups, const char *cost) {
    return bound_on("discrete", us, groups, cost);
}

#define CONTENDED "'declared': true, 'atomics': 4194304, 'addresses': 1024"

TEST(a_fast_pass_is_bound_by_launch_or_bandwidth_whatever_it_does) {
    assert_says(bound(4, 1000, CONTENDED), "launch");
    assert_says(bound(12, 1000, CONTENDED), "bandwidth");
}

TEST(a_slow_pass_is_bound_by_what_it_does_in_bulk) {
    assert_string_equal(
        bound(400, 1000, CONTENDED),
        "global atomics: 4M at 10.5 a ns, queueing 4096 deep on each of 1024 words");
    assert_string_equal(
        bound(80, 1000, "'declared': true, 'atomics': 1000, 'scattered': 4194304"),
        "scattered writes: 4M at 52.4 a ns, each filling only part of a cache line");
    assert_says(bound(80, 1, "'declared': true"), "parallelism");
    assert_says(bound(80, 1000, "'declared': true"), "work within the workgroup");
}

TEST(nothing_is_blamed_without_a_cost_or_a_gpu) {
    assert_says(bound(80, 1000, "'declared': false"), "unknown: give the pass a cost");
    assert_says(bound_on("cpu", 400, 1000, CONTENDED), "unknown: ");
}

SUITE(profile, CASE(a_fast_pass_is_bound_by_launch_or_bandwidth_whatever_it_does),
      CASE(a_slow_pass_is_bound_by_what_it_does_in_bulk),
      CASE(nothing_is_blamed_without_a_cost_or_a_gpu))
