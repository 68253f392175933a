/* A dataset folder, made into a problem's input. The input is a byte that picks the problem, a byte
 * of flags, a line for dataset.json (empty for a correct one), and the arrays' bytes. */
#include "fuzz.h"

#include "problem/problem.h"

#include <stdio.h>

enum { HAS_BOXES = 1, HAS_ATTRS = 2, HALF_OF_IT = 4, ORDER_SHIFT = 3, SURVIVAL_SHIFT = 5 };

static void put_array(Arena *arena, const char *name, bool wanted, Input *input, size_t size) {
    if (!wanted) {
        remove(arena_format(arena, "%s/%s", fuzz_folder(arena), name));
        return;
    }
    put_file(arena, name, input->bytes, size);
    input->bytes += size;
}

static void put_dataset(Arena *arena, Input input, unsigned flags) {
    const char *description = take_text(arena, &input, '\n');
    size_t count = input.size / (sizeof(Point) + (flags & HAS_BOXES ? sizeof(Box) : 0) +
                                 (flags & HAS_ATTRS ? sizeof(uint32_t) : 0));
    put_text(arena, "dataset.json",
             *description ? description
                          : arena_format(arena, "{\"format\": 1, \"count\": %zu}", count));
    put_array(arena, "points.f32", true, &input, count * sizeof(Point));
    put_array(arena, "boxes.f32", flags & HAS_BOXES, &input, count * sizeof(Box));
    put_array(arena, "attrs.u32", flags & HAS_ATTRS, &input, count * sizeof(uint32_t));
}

/* Whatever the floats, the checker must accept the problem's own loop. */
static void require_usable(Arena *arena, const Problem *problem, const Job *job) {
    Error err = {0};
    Output output = {.ordered = true};
    Scene *scene = scene_create(problem, job, &err);
    if (!scene || !scene_load(scene, &err)) {
        REQUIRE(err.kind == ERROR_UNSUPPORTED);
    } else if (problem->solve) {
        REQUIRE(scene_allocate_output(scene, arena, &output, &err));
        problem->solve(scene, &output);
        REQUIRE(problem->check(scene, &output, &err));
    }
    scene_destroy(&scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error err = {0};
    Input input = {(const char *)data, size};
    const Problem *problem = PROBLEMS[take_byte(&input) % PROBLEM_COUNT];
    unsigned flags = take_byte(&input);
    put_dataset(&arena, input, flags);
    Job job = job_create(&arena, problem);
    job.dataset = dataset_open(&arena, fuzz_folder(&arena), &err);
    if (job.dataset) {
        job.n = (uint32_t)job.dataset->count / (flags & HALF_OF_IT ? 2 : 1);
        job.order = (flags >> ORDER_SHIFT & 3) % (ORDER_TILED + 1);
        job_put(&arena, &job, &AXIS_SURVIVAL, (flags >> SURVIVAL_SHIFT) / 7.0);
        job.cols = 5;
        job.rows = 3;
        if (job_axis(&job, "chunk"))
            job_put(&arena, &job, job_axis(&job, "chunk"), 2);
        require_usable(&arena, problem, &job);
    } else {
        REQUIRE(err.kind == ERROR_USAGE && *err.text);
    }
    arena_free(&arena);
    return 0;
}
