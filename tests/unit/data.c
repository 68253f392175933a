/* Generators, orders, the grid, and dataset folders. */
#include "unit.h"

#include "base/hash.h"
#include "data/features.h"
#include "data/generate.h"
#include "platform/file.h"

#include <float.h>

enum { COLS = 16, ROWS = 8, TILES = COLS * ROWS };

static FeatureQuery query_for(const char *generator, uint32_t n) {
    return (FeatureQuery){.dataset = dataset_generator(generator),
                          .seed = 1,
                          .n = n,
                          .cols = COLS,
                          .rows = ROWS,
                          .class_share = 0.25};
}

static Features read_all(FeatureQuery query) {
    Features features = {.points = arena_allocate(&arena, query.n, sizeof(Point)),
                         .boxes = arena_allocate(&arena, query.n, sizeof(Box)),
                         .attrs = arena_allocate(&arena, query.n, sizeof(uint32_t))};
    assert_ok(features_read(&query, &features, &err));
    return features;
}

/* Results from different machines and versions are only comparable while these hold. */
TEST(generated_bytes_are_pinned) {
    enum { N = 300000 }; /* enough for several threads */
    static const struct {
        const char *name;
        Order order;
        uint64_t hash;
    } PINNED[] = {{"uniform", ORDER_GIVEN, 0x3074e6ee1b4cb27a},
                  {"uniform", ORDER_SHUFFLED, 0x23ba1fe901ddb50c},
                  {"clustered", ORDER_GIVEN, 0xe9ee29917cdd0e46},
                  {"clustered", ORDER_TILED, 0xb5fae00e28959d2f},
                  {"hotspot", ORDER_GIVEN, 0x30122fcfb4285454},
                  {"edges", ORDER_GIVEN, 0x3fe69e69989ba333}};
    for (size_t i = 0; i < COUNT_OF(PINNED); i++) {
        FeatureQuery query = query_for(PINNED[i].name, N);
        query.order = PINNED[i].order;
        Features features = read_all(query);
        uint64_t hash = hash_bytes(0, features.points, N * sizeof(Point));
        hash = hash_bytes(hash, features.attrs, N * sizeof(uint32_t));
        if (query.dataset->kind != DATASET_EDGES) /* arithmetic on a NaN need not keep its bits */
            hash = hash_bytes(hash, features.boxes, N * sizeof(Box));
        assert_int_equal(hash, PINNED[i].hash);
    }
}

/* The first output for seed 0, as the algorithm's authors publish it. */
TEST(random_numbers_are_splitmix64) {
    assert_int_equal(random_at(0, 0), UINT64_C(0xe220a8397b1dcdaf));
}

static uint32_t fullest_tile(const char *generator, uint32_t n) {
    Features features = read_all(query_for(generator, n));
    Grid grid = grid_over(features.bounds, COLS, ROWS, n);
    uint32_t counts[TILES] = {0}, fullest = 0;
    for (uint32_t i = 0; i < n; i++) {
        assert_true(box_holds(features.bounds, features.points[i]));
        assert_true(box_holds(features.boxes[i], features.points[i]));
        uint32_t count = ++counts[grid_tile(&grid, features.points[i])];
        fullest = MAX(fullest, count);
    }
    return fullest;
}

TEST(generators_differ_in_skew) {
    enum { MEAN = 500, N = MEAN * TILES };
    assert_in_range(fullest_tile("uniform", N), MEAN, MEAN * 12 / 10);
    assert_in_range(fullest_tile("clustered", N), MEAN * 10, N / 2);
    assert_int_equal(fullest_tile("hotspot", N), N);
}

TEST(the_seed_changes_the_data_and_the_size_does_not) {
    FeatureQuery query = query_for("clustered", 100);
    Features few = read_all(query), more = read_all(query_for("clustered", 1000));
    assert_memory_equal(few.points, more.points, 100 * sizeof(Point));
    query.seed++;
    assert_memory_not_equal(few.points, read_all(query).points, 100 * sizeof(Point));
}

TEST(the_asked_share_of_classes_passes) {
    enum { N = 40000 };
    Features features = read_all(query_for("uniform", N));
    uint32_t passing = 0;
    for (uint32_t i = 0; i < N; i++)
        passing += (features.attrs[i] & CLASS_MASK) != 0;
    assert_near(passing, N * 0.25, N * 0.01);
}

/* Feature i lies at (i, i % 7), and has attribute i. */
static const Dataset *write_dataset(uint32_t count) {
    Point *points = arena_allocate(&arena, count, sizeof *points);
    uint32_t *attrs = arena_allocate(&arena, count, sizeof *attrs);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = (Point){(float)i, (float)(i % 7)};
        attrs[i] = i;
    }
    assert_ok(file_replace(test_file("points.f32", ""), points, count * sizeof *points, &err));
    assert_ok(file_replace(test_file("attrs.u32", ""), attrs, count * sizeof *attrs, &err));
    test_file("dataset.json", arena_format(&arena, "{\"format\": 1, \"count\": %u}", count));
    return dataset_open(&arena, test_folder(), &err);
}

TEST(every_order_keeps_each_feature_whole_and_once) {
    static const uint32_t SIZES[] = {0, 1, 2, 3, 16, 17, 1000};
    for (size_t k = 0; k < COUNT_OF(SIZES); k++)
        for (Order order = ORDER_GIVEN; order <= ORDER_TILED; order++) {
            FeatureQuery query = query_for("uniform", SIZES[k]);
            assert_ok(query.dataset = write_dataset(query.n));
            query.order = order;
            Features features = read_all(query);
            Grid grid = grid_over(features.bounds, COLS, ROWS, query.n);
            uint8_t *seen = arena_allocate(&arena, query.n, 1);
            uint32_t unmoved = 0;
            for (uint32_t i = 0; i < query.n; i++) {
                Point point = features.points[i];
                assert_int_equal(seen[features.attrs[i]]++, 0);
                assert_near(point.x, features.attrs[i], 0);
                assert_memory_equal(&features.boxes[i], (&(Box){point, point}), sizeof(Box));
                assert_true(order != ORDER_TILED || !i ||
                            grid_tile(&grid, features.points[i - 1]) <= grid_tile(&grid, point));
                unmoved += features.attrs[i] == i;
            }
            assert_true(order != ORDER_GIVEN || unmoved == query.n);
            assert_true(order != ORDER_SHUFFLED || unmoved < 10);
        }
}

TEST(a_part_of_a_dataset_is_taken_from_all_of_it) {
    FeatureQuery query = query_for("uniform", 4);
    assert_ok(query.dataset = write_dataset(100));
    assert_memory_equal(read_all(query).attrs, ((uint32_t[]){0, 25, 50, 75}), 16);
}

TEST(nothing_is_taken_from_an_empty_dataset) {
    FeatureQuery query = query_for("uniform", 1);
    assert_ok(query.dataset = write_dataset(0));
    assert_refused(features_read(&query, &(Features){0}, &err), ERROR_UNSUPPORTED, "no features");
}

static const Dataset *open_described(const char *description) {
    test_file("dataset.json", description);
    return dataset_open(&arena, test_folder(), &err);
}

TEST(a_damaged_dataset_is_refused) {
    assert_refused(dataset_open(&arena, test_folder(), &err), ERROR_USAGE, "no dataset.json");
    assert_refused(open_described("{\"format\": 1, \"count\": 0}"), ERROR_USAGE, "points.f32");
    assert_ok(write_dataset(3));
    assert_refused(open_described("{\n\"format\""), ERROR_USAGE, "dataset.json:2:");
    assert_refused(open_described("{\"format\": 2, \"count\": 3}"), ERROR_USAGE, "only format 1");
    assert_refused(open_described("{\"format\": 1, \"count\": -3}"), ERROR_USAGE, "count must");
    assert_refused(open_described("{\"format\": 1, \"count\": 1073741825}"), ERROR_USAGE, "limit");
    assert_refused(open_described("{\"format\": 1, \"count\": 4}"), ERROR_USAGE,
                   "has 24 bytes, but 4 features need 32");
    test_file("boxes.f32", "short");
    assert_refused(open_described("{\"format\": 1, \"count\": 3}"), ERROR_USAGE, "boxes.f32 has 5");
}

TEST(a_byte_order_mark_changes_nothing) {
    assert_ok(write_dataset(3));
    assert_ok(open_described("\xef\xbb\xbf{\"format\": 1,\r\n\"count\": 3}\r\n"));
}

TEST(a_dataset_cannot_pass_for_a_generator) {
    assert_ok(write_dataset(1));
    assert_string_equal(
        open_described("{\"format\": 1, \"count\": 1, \"name\": \"uniform\"}")->name,
        "uniform-data");
}

TEST(points_outside_the_grid_are_clamped) {
    Grid grid = grid_over((Box){{-2, 0}, {6, 1}}, COLS, ROWS, 0);
    assert_int_equal(grid_column(&grid, 6), COLS - 1);
    assert_int_equal(grid_column(&grid, nextafterf(6, 0)), COLS - 1);
    assert_int_equal(grid_column(&grid, INFINITY), COLS - 1);
    assert_int_equal(grid_column(&grid, FLT_MAX), COLS - 1);
    assert_int_equal(grid_column(&grid, -2.5F), 0);
    assert_int_equal(grid_column(&grid, -INFINITY), 0);
    assert_int_equal(grid_tile(&grid, (Point){-0.9F, 0.4F}), 3 * COLS + 2);
}

TEST(an_extent_of_zero_gives_a_finite_grid) {
    Grid grid = grid_over((Box){{5, 0}, {5, 1}}, COLS, ROWS, 0);
    assert_true(isfinite(grid.inv_size.x));
    assert_int_equal(grid_tile(&grid, (Point){5, 1}), (ROWS - 1) * COLS);
}

TEST(only_rounding_makes_a_second_tile_right) {
    Grid grid = grid_over((Box){{0, 0}, {3, 1}}, 10, 1, 0);
    assert_true(grid_allows(&grid, (Point){0.9F, 0}, 2) && grid_allows(&grid, (Point){0.9F, 0}, 3));
    assert_false(grid_allows(&grid, (Point){0.9001F, 0}, 2));
    assert_false(grid_allows(&grid, (Point){0.8999F, 0}, 3));
    assert_false(grid_allows(&grid, (Point){INFINITY, 0}, 0));
    assert_true(grid_allows(&grid, (Point){NAN, 0}, 7));
}

SUITE(data, CASE(generated_bytes_are_pinned), CASE(random_numbers_are_splitmix64),
      CASE(generators_differ_in_skew), CASE(the_seed_changes_the_data_and_the_size_does_not),
      CASE(the_asked_share_of_classes_passes), CASE(every_order_keeps_each_feature_whole_and_once),
      CASE(a_part_of_a_dataset_is_taken_from_all_of_it),
      CASE(nothing_is_taken_from_an_empty_dataset), CASE(a_damaged_dataset_is_refused),
      CASE(a_byte_order_mark_changes_nothing), CASE(a_dataset_cannot_pass_for_a_generator),
      CASE(points_outside_the_grid_are_clamped), CASE(an_extent_of_zero_gives_a_finite_grid),
      CASE(only_rounding_makes_a_second_tile_right))
