#include "unit.h"

#include "device/vulkan/ticks.h"

static double us;

static bool convert(uint32_t bits, float period_ns, uint64_t start, uint64_t end) {
    return ticks_to_us(&(TickClock){.valid_bits = bits, .period_ns = period_ns, .wall_us = 1000},
                       start, end, &us, &err);
}

TEST(a_counter_wraps_at_its_valid_bits) {
    assert_ok(convert(36, 1000, (UINT64_C(1) << 36) - 1, 0));
    assert_near(us, 1, 1e-12);
    assert_ok(convert(64, 1000, UINT64_MAX - 1, 3));
    assert_near(us, 5, 1e-12);
}

TEST(bits_past_the_valid_ones_are_ignored) {
    assert_ok(convert(36, 1000, UINT64_C(0xabc) << 40 | 10, UINT64_C(0x123) << 40 | 17));
    assert_near(us, 7, 1e-12);
}

TEST(the_period_keeps_its_fraction) {
    assert_ok(convert(64, 52.083F, 1, 1001));
    assert_near(us, 52.083, 1e-4);
    assert_ok(convert(64, 0.5F, 1, 1001));
    assert_near(us, 0.5, 1e-12);
}

TEST(late_timestamps_keep_every_tick) {
    assert_ok(convert(64, 1, (UINT64_C(1) << 62) + 1, (UINT64_C(1) << 62) + 4));
    assert_near(us, 0.003, 1e-12);
}

TEST(a_zero_end_is_rejected) {
    assert_refused(convert(64, 1, 123456, 0), ERROR_FAILED, "zero end timestamp");
    assert_refused(convert(36, 1, 0, 0), ERROR_FAILED, "zero end timestamp");
}

TEST(a_time_above_the_wall_time_is_rejected) {
    assert_ok(convert(64, 1000, 1, 1001));
    assert_refused(convert(64, 1000, 1, 2001), ERROR_FAILED, "wall time");
    assert_refused(convert(64, 1, 500, 499), ERROR_FAILED, "wall time");
}

SUITE(ticks, CASE(a_counter_wraps_at_its_valid_bits), CASE(bits_past_the_valid_ones_are_ignored),
      CASE(the_period_keeps_its_fraction), CASE(late_timestamps_keep_every_tick),
      CASE(a_zero_end_is_rejected), CASE(a_time_above_the_wall_time_is_rejected))
