/* Axis values, --limits, and the order of a sweep. */
#include "unit.h"

#include "sweep/sweep.h"

static const char *grid_of(const char *text) {
    Job job = {0};
    return job_read(&arena, &job, &AXIS_TILES, text, &err) ? job_text(&arena, &job, &AXIS_TILES)
                                                           : NULL;
}

TEST(a_tile_count_becomes_the_squarest_grid) {
    static const char *const GRIDS[][2] = {{"1", "1x1"},      {"12", "4x3"},       {"257", "257x1"},
                                           {"2048", "64x32"}, {"1M", "1024x1024"}, {"3x50", "3x50"},
                                           {"1KX2", "1024x2"}};
    for (size_t i = 0; i < COUNT_OF(GRIDS); i++)
        assert_string_equal(grid_of(GRIDS[i][0]), GRIDS[i][1]);
}

TEST(impossible_grids_are_refused) {
    assert_refused(grid_of("0"), ERROR_USAGE, "below the least");
    assert_refused(grid_of("4x0"), ERROR_USAGE, "below the least");
    assert_refused(grid_of("4x"), ERROR_USAGE, "not a whole number");
    assert_refused(grid_of("2x2x2"), ERROR_USAGE, "not a whole number");
    assert_refused(grid_of("65536x65536"), ERROR_USAGE, "past the limit");
}

TEST(every_default_reads_back) {
    for (size_t i = 0; i < PROBLEM_COUNT; i++) {
        const Job usual = job_create(&arena, PROBLEMS[i]);
        LIST_EACH(axis, usual.axes) {
            Job read = {.dataset = usual.dataset};
            const char *text = job_text(&arena, &usual, *axis);
            assert_ptr_equal(job_axis(&usual, (*axis)->name), *axis);
            assert_ok(*axis == &AXIS_DATASET || job_read(&arena, &read, *axis, text, &err));
            assert_string_equal(job_text(&arena, &read, *axis), text);
        }
    }
}

static const Axis AXIS_PLANES = {"planes", AXIS_IS_COUNT, "3", "", .most = 99};
static const Axis AXIS_TYPE = {"type", AXIS_IS_CHOICE, "u32,f32", "", .traits = AXIS_QUIET};

static bool shape_planes(Scene *scene, Error *failure) {
    (void)failure;
    for (unsigned i = 0; i < job_value(&scene->job, &AXIS_PLANES); i++)
        scene_output(scene, "plane", exactly(i + 1), 1);
    return true;
}

TEST(a_problem_has_any_axes_and_any_number_of_buffers) {
    const Problem problem = {.axes = AXES(&AXIS_PLANES, &AXIS_TYPE), .shape = shape_planes};
    Job usual = job_create(&arena, &problem), job = usual;
    assert_ok(job_read(&arena, &job, job_axis(&job, "planes"), "40", &err));
    assert_ok(job_read(&arena, &job, job_axis(&job, "type"), "f32", &err));
    assert_string_equal(texts_join(&arena, job_settings(&arena, &usual, 0), " "),
                        "planes=3 cache=cold");
    assert_string_equal(texts_join(&arena, job_settings(&arena, &job, AXIS_MEASURES), " "),
                        "planes=40 type=f32");
    Scene *scene = scene_create(&problem, &job, &err);
    assert_int_equal(scene_bytes(scene, ROLE_OUTPUT), 40 * 41 / 2);
    assert_string_equal(json_string_value(json_object_get(scene->table, "type")), "f32");
    scene_destroy(&scene);
}

TEST(named_limits_are_the_specifications) {
    Limits limits = limits_assumed();
    assert_ok(limits_narrow(&limits, "webgpu", &err));
    assert_int_equal(limits.max_workgroup, 256);
    assert_int_equal(limits.max_shared_bytes, 16384);
    assert_int_equal(limits.max_binding_bytes, 134217728);
    assert_int_equal(limits.max_storage_buffers, 8);
    assert_int_equal(limits.features, 0);
    assert_ok(limits_narrow(&limits, "vulkan-min", &err));
    assert_int_equal(limits.max_workgroup, 128);
    assert_int_equal(limits.max_storage_buffers, 4);
}

TEST(limits_only_narrow) {
    Limits limits = limits_assumed();
    assert_ok(limits_narrow(&limits, "max_groups=4, max_workgroup=1M", &err));
    assert_int_equal(limits.max_groups_yz, 4);
    assert_int_equal(limits.max_workgroup, limits_assumed().max_workgroup);
    Limits copy = limits_from_json(arena_json(&arena, limits_to_json(&limits)));
    assert_memory_equal(&copy, &limits, offsetof(Limits, cpu) + sizeof limits.cpu);
    assert_refused(limits_narrow(&limits, "max_groups=0", &err), ERROR_USAGE, "at least 1");
    assert_refused(limits_narrow(&limits, "webgl", &err), ERROR_USAGE, "mean 'webgpu'");
}

enum { CONFIGS = 23, GROUPS = 4 };

/* Each configuration's `n` is its number. */
static Sweep numbered_sweep(void) {
    Sweep sweep = {arena_allocate(&arena, CONFIGS, sizeof(Config)), CONFIGS};
    for (uint32_t i = 0; i < CONFIGS; i++)
        sweep.configs[i] = (Config){.job.n = i,
                                    .name = arena_format(&arena, "%u", i),
                                    .group = arena_format(&arena, "%u", i % GROUPS)};
    return sweep;
}

TEST(shards_are_even_and_cover_the_sweep_once) {
    for (uint64_t count = 1; count < CONFIGS + 3; count++) {
        unsigned seen[CONFIGS] = {0};
        for (uint64_t index = 0; index < count; index++) {
            Sweep sweep = numbered_sweep();
            sweep_shard(&sweep, index, count);
            assert_in_range(sweep.count, CONFIGS / count, divide_up(CONFIGS, count));
            for (size_t i = 0; i < sweep.count; i++)
                seen[sweep.configs[i].job.n]++;
        }
        for (size_t i = 0; i < CONFIGS; i++)
            assert_int_equal(seen[i], 1);
    }
}

TEST(shuffling_follows_the_seed_and_keeps_groups_together) {
    Sweep first = numbered_sweep(), same = numbered_sweep(), other = numbered_sweep();
    sweep_shuffle(&first, 1);
    sweep_shuffle(&same, 1);
    sweep_shuffle(&other, 2);
    unsigned changes = 0, differences = 0, seen = 0;
    for (size_t i = 0; i < CONFIGS; i++) {
        assert_string_equal(first.configs[i].name, same.configs[i].name);
        differences += first.configs[i].job.n != other.configs[i].job.n;
        changes += i && strcmp(first.configs[i].group, first.configs[i - 1].group) != 0;
        seen |= 1U << first.configs[i].job.n;
    }
    assert_int_equal(seen, (1U << CONFIGS) - 1);
    assert_int_equal(changes, GROUPS - 1);
    assert_true(differences > 0);
}

SUITE(axes, CASE(a_tile_count_becomes_the_squarest_grid), CASE(impossible_grids_are_refused),
      CASE(every_default_reads_back), CASE(a_problem_has_any_axes_and_any_number_of_buffers),
      CASE(named_limits_are_the_specifications), CASE(limits_only_narrow),
      CASE(shards_are_even_and_cover_the_sweep_once),
      CASE(shuffling_follows_the_seed_and_keeps_groups_together))
