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
    assert_ok(proof_run(&runner, &(Output){0}, &costs, &err));
    double all_but_the_three_loads = system_now() - start - 3 * LOAD_S;
    assert_true(costs.run_s <= all_but_the_three_loads);
    scene_destroy(&scene);
}

SUITE(proof, CASE(loading_the_input_is_no_part_of_a_runs_cost))
