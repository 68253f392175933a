#include "unit.h"

#include "base/hash.h"
#include "data/generate.h"
#include "data/viewport.h"

static uint32_t survivors(const Features *features, uint32_t n, Box viewport) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < n; i++)
        total += (features->boxes ? boxes_meet(viewport, features->boxes[i])
                                  : box_holds(viewport, features->points[i])) &&
                 (!features->attrs || features->attrs[i] & CLASS_MASK);
    return total;
}

static uint32_t fitted(const Features *features, uint32_t n, double survival) {
    return survivors(features, n, viewport_fit(features, n, survival));
}

static Features generated(const char *generator, uint32_t n, uint64_t seed, bool boxes) {
    Features features = {0};
    if (boxes) {
        features.boxes = arena_allocate(&arena, n, sizeof(Box));
        features.attrs = arena_allocate(&arena, n, sizeof(uint32_t));
    } else {
        features.points = arena_allocate(&arena, n, sizeof(Point));
    }
    FeatureQuery query = {
        dataset_generator(generator), seed, n, .cols = 4, .rows = 4, .class_share = 1};
    assert_ok(features_read(&query, &features, &err));
    return features;
}

TEST(the_fit_comes_within_two_features) {
    static const char *const GENERATORS[] = {"uniform", "clustered", "hotspot"};
    for (uint64_t seed = 0; seed < 60; seed++) {
        uint32_t n = seed ? 1 + random_at(seed, 0) % 3000 : 300000;
        double survival = random_unit(random_at(seed, 1));
        Features features = generated(GENERATORS[seed % 3], n, seed, seed % 2);
        assert_near(fitted(&features, n, survival), survival * n, 2);
        assert_int_equal(fitted(&features, n, 0), 0);
        assert_int_equal(fitted(&features, n, 1), n);
    }
}

TEST(its_edges_touch_survivors) {
    Features features = generated("uniform", 1000, 1, false);
    Box viewport = viewport_fit(&features, 1000, 0.5);
    viewport.max.x = nextafterf(viewport.max.x, 0);
    assert_int_equal(survivors(&features, 1000, viewport), 499);
}

TEST(only_features_of_the_class_count) {
    Features features = generated("uniform", 1000, 1, true);
    for (uint32_t i = 0; i < 1000; i += 2)
        features.attrs[i] = ~CLASS_MASK;
    assert_int_equal(fitted(&features, 1000, 0.3), 300);
    assert_int_equal(fitted(&features, 1000, 0.9), 500);
}

TEST(equal_points_survive_together) {
    Point points[] = {{3, 3}, {3, 3}, {3, 3}, {3, 3}};
    Features features = {.points = points, .bounds = {{3, 3}, {3, 3}}};
    assert_int_equal(fitted(&features, 4, 0.25), 0);
    assert_int_equal(fitted(&features, 4, 0.75), 4);
}

TEST(a_vertical_line_can_be_cut) {
    Point points[10];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = (Point){2e7F, (float)i};
    Features features = {.points = points, .bounds = {{2e7F, 0}, {2e7F, 9}}};
    assert_int_equal(fitted(&features, 10, 0.4), 4);
    assert_int_equal(fitted(&features, 10, 0), 0);
}

TEST(awkward_values_leave_the_viewport_finite) {
    Features features = generated("edges", 2000, 1, false);
    for (int tenths = 0; tenths <= 10; tenths++) {
        Box viewport = viewport_fit(&features, 2000, tenths / 10.0);
        assert_true(isfinite(viewport.min.x) && isfinite(viewport.min.y));
        assert_true(isfinite(viewport.max.x) && isfinite(viewport.max.y));
    }
    assert_int_equal(fitted(&features, 2000, 0), 0);
    assert_near(fitted(&features, 2000, 0.25), 500, 50);
}

SUITE(viewport, CASE(the_fit_comes_within_two_features), CASE(its_edges_touch_survivors),
      CASE(only_features_of_the_class_count), CASE(equal_points_survive_together),
      CASE(a_vertical_line_can_be_cut), CASE(awkward_values_leave_the_viewport_finite))
