#include "unit.h"

#include "base/hash.h"
#include "problem/known.h"

enum { GRID, POINTS, STARTS, COUNTS, BINNED };
typedef enum { SWAP_NEAR, SWAP_FAR, REPEAT, STRANGER, MISCOUNT, MISPLACE, CHANGES } Change;

static void alter(const Scene *scene, const Output *output, Change change, uint64_t noise) {
    uint32_t *binned = output->buffers[BINNED], n = scene->job.n;
    uint32_t slot = (uint32_t)(noise % (n - 1)), was = binned[slot];
    uint32_t other = change == SWAP_FAR ? (uint32_t)(noise >> 32) % n : slot + 1;
    if (change >= MISCOUNT)
        ((uint32_t *)
             output->buffers[change == MISCOUNT ? COUNTS : STARTS])[noise % scene->tiles.used]++;
    else
        binned[slot] = change == STRANGER ? n + (noise >> 32) % 2 * POISON : binned[other];
    if (change <= SWAP_FAR)
        binned[other] = was;
}

static void compare_with_full_check(uint32_t n, uint32_t tiles, unsigned trials) {
    Job job = job_create(&arena, PROBLEMS[0]);
    job.n = n;
    job_put_tiles(&job, tiles);
    Scene *scene = scene_create(PROBLEMS[0], &job, &err);
    Output output = {0};
    assert_ok(scene_load(scene, &err));
    assert_ok(scene_allocate_output(scene, &arena, &output, &err));
    Binning binning = {scene->block, scene->buffers[POINTS].data, .total = n};
    KnownBins *known = known_create(&arena, n, tiles, n);
    for (unsigned ordered = 0; ordered < 2; ordered++) {
        Bins bins = {output.buffers[STARTS], output.buffers[COUNTS], output.buffers[BINNED],
                     ordered};
        scene->problem->solve(scene, &output);
        assert_false(known_match(known, &bins));
        known_learn(known, &bins);
        assert_true(known_match(known, &bins));
        for (unsigned trial = 0; trial < trials; trial++) {
            scene->problem->solve(scene, &output);
            alter(scene, &output, (Change)(trial % CHANGES), random_at(n, trial));
            assert_int_equal(known_match(known, &bins), binning_check(&binning, &bins, &err));
        }
    }
    scene_destroy(&scene);
}

TEST(known_bins_accept_what_the_full_check_does) {
    compare_with_full_check(40, 1, 20 * CHANGES);
    compare_with_full_check(40, 64, 100 * CHANGES); /* with empty tiles */
}

/* Each slot near the cut between two slices must be some slice's. */
TEST(known_bins_leave_out_no_tile_between_slices) {
    enum { N = 140000, LIST = 7, TILES = N / LIST + 1 };
    uint32_t *starts = arena_allocate(&arena, 2 * TILES + N, sizeof *starts);
    uint32_t *counts = starts + TILES, *binned = counts + TILES;
    for (uint32_t first = 0; first < 2; first++) { /* the cut is at a list's start, then within */
        for (uint32_t tile = 0, start = 0; tile < TILES; start += counts[tile++]) {
            starts[tile] = start;
            counts[tile] = tile ? MIN(LIST, N - start) : first;
        }
        for (uint32_t slot = 0; slot < N; slot++)
            binned[slot] = slot;
        Bins bins = {starts, counts, binned, false};
        KnownBins *known = known_create(&arena, N, TILES, N);
        known_learn(known, &bins);
        for (uint32_t slot = N / 2 - LIST; slot < N / 2 + LIST; slot++) {
            binned[slot] = 0;
            assert_false(known_match(known, &bins));
            binned[slot] = slot;
        }
        assert_true(known_match(known, &bins));
    }
}

SUITE(known, CASE(known_bins_accept_what_the_full_check_does),
      CASE(known_bins_leave_out_no_tile_between_slices))
