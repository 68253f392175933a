#include "unit.h"

#include "measure/proof.h"
#include "platform/system.h"

#define LOAD_S 0.02

static bool succeed(Runner *runner, Error *failure) {
    (void)runner, (void)failure;
    return true;
}

static bool load_slowly(Runner *runner, const Scene *input, uint32_t frame, Error *failure) {
    (void)input, (void)frame;
    system_sleep(LOAD_S);
    return succeed(runner, failure);
}

static bool accept_any(const Scene *scene, const Output *output, Error *failure) {
    (void)scene, (void)output, (void)failure;
    return true;
}

static bool make_nothing(Scene *scene, Error *failure) {
    (void)scene, (void)failure;
    return true;
}

/* A peer takes seconds to receive a large input, and a run of seconds would be refused a time. */
TEST(loading_the_input_is_no_part_of_a_runs_cost) {
    Problem problem = {.shape = make_nothing, .fill = make_nothing, .check = accept_any};
    Job job = job_over((Axes){0});
    Scene *scene = scene_create(&problem, &job, &err);
    Runner runner = {.scene = scene, .poison = succeed, .load = load_slowly, .run = succeed};
    ProofCosts costs;
    double start = system_now();
    assert_ok(proof_run(&runner, &(Output){0}, true, &costs, &err));
    double all_but_the_three_loads = system_now() - start - 3 * LOAD_S;
    assert_true(costs.run_s <= all_but_the_three_loads);
    scene_destroy(&scene);
}

/* Stands in for the problem's own loop, and looks at each block that it is given. */
typedef struct {
    Runner base;
    Output output;
    const Scene *input;
    unsigned past_count, past_tiles, without_tiles, checked;
} Watcher;

static bool watch(Runner *runner, const Scene *input, uint32_t frame, Error *failure) {
    Watcher *self = (Watcher *)runner;
    const Grid *grid = scene_data(input, 0, frame);
    self->input = input;
    self->past_count += grid->n > input->features.room;
    self->past_tiles += (uint64_t)grid->cols * grid->rows > input->tiles.room;
    self->without_tiles += !grid->cols || !grid->rows;
    return succeed(runner, failure);
}

static bool solve_and_read(Runner *runner, uint32_t buffer, void *into, Error *failure) {
    Watcher *self = (Watcher *)runner;
    self->input->problem->solve(self->input, &self->output);
    memcpy(into, self->output.buffers[buffer], self->input->buffers[buffer].bytes);
    self->checked += buffer + 1 == self->input->buffer_count;
    return succeed(runner, failure);
}

TEST(hostile_blocks_run_unchecked_and_only_where_strays_are_seen) {
    Job job = job_create(&arena, PROBLEMS[0]);
    job.n = 100;
    Scene *scene = scene_create(PROBLEMS[0], &job, &err);
    assert_ok(scene_load(scene, &err));
    for (unsigned sees = 0; sees < 2; sees++) {
        Output output = {.dynamic = true};
        Watcher watcher = {.base = {scene, .sees_strays = sees, .poison = succeed, .load = watch,
                                    .run = succeed, .read = solve_and_read}};
        assert_ok(scene_allocate_output(scene, &arena, &output, &err) &&
                  scene_allocate_output(scene, &arena, &watcher.output, &err));
        assert_ok(proof_run(&watcher.base, &output, true, &(ProofCosts){0}, &err));
        assert_int_equal(watcher.checked, 2);
        assert_int_equal(watcher.past_count > 0, sees);
        assert_int_equal(watcher.past_tiles > 0, sees);
        assert_int_equal(watcher.without_tiles > 0, sees);
    }
    scene_destroy(&scene);
}

SUITE(proof, CASE(loading_the_input_is_no_part_of_a_runs_cost),
      CASE(hostile_blocks_run_unchecked_and_only_where_strays_are_seen))
