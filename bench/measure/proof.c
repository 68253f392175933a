#include "measure/proof.h"

#include "base/hash.h"
#include "platform/process.h"
#include "platform/system.h"

#include <inttypes.h>
#include <math.h>

bool proof_fetch(Runner *runner, uint32_t frame, Output *output, Error *err) {
    output->frame = frame;
    for (uint32_t i = 0; i < runner->scene->buffer_count; i++)
        if (output->buffers[i] && !runner->read(runner, i, output->buffers[i], err))
            return false;
    return true;
}

bool proof_check_inputs(Runner *runner, uint32_t frame, Error *err) {
    const Scene *scene = runner->scene;
    for (uint32_t i = 0; runner->intact && i < scene->buffer_count; i++) {
        bool same = true;
        if (scene->buffers[i].role == ROLE_INPUT && !runner->intact(runner, i, frame, &same, err))
            return false;
        if (!same)
            return FAIL(
                err, ERROR_WRONG,
                "the input '%s' changed, expected it untouched; likely cause: a pass writes "
                "to it, or uses it as scratch",
                scene->buffers[i].name);
    }
    return true;
}

typedef struct {
    Runner *runner;
    Output *output;
    bool compares_inputs;
    ProofCosts costs;
} Proof;

static void suspect_baking(Error *err) {
    Error found = *err;
    error_set(err, ERROR_WRONG,
              "%s; or the count or grid is baked in, or not clamped to its maximum", found.text);
}

static bool run_and_check(Proof *proof, const Scene *input, uint32_t frame, Error *err) {
    Runner *runner = proof->runner;
    Output *output = proof->output;
    if (!runner->load(runner, input, frame, err))
        return false;
    double start = system_now();
    if (!runner->run(runner, err))
        return false;
    double ran = system_now();
    if (!proof_fetch(runner, frame, output, err))
        return false;
    output->input = input;
    if (input == runner->scene)
        proof->costs = (ProofCosts){MAX(proof->costs.run_s, ran - start), system_now() - ran};
    bool right = input->problem->check(input, output, err);
    process_heartbeat();
    if (!right && err->kind == ERROR_WRONG && output->dynamic &&
        (input->stated_n != input->features.room || input->tiles.used != input->tiles.room))
        suspect_baking(err);
    if (!right && err->kind == ERROR_WRONG && runner->explain)
        runner->explain(runner, output, err);
    return right || (input->frames > 1 && FAIL_IN(err, "frame %u", frame));
}

/* A changed input is the better cause for a wrong output. */
static bool run_own_frame(Proof *proof, uint32_t frame, Error *err) {
    const Scene *scene = proof->runner->scene;
    bool right = run_and_check(proof, scene, frame, err);
    if (right ? frame + 1 < scene->frames || !proof->compares_inputs : err->kind != ERROR_WRONG)
        return right;
    return proof_check_inputs(proof->runner, frame, err) && right;
}

static bool run_unchecked(Runner *runner, Variant variant, Error *err) {
    const Scene *input = scene_variant(runner->scene, variant, err);
    uint32_t frames = input && variant == VARIANT_HOSTILE ? input->frames : 1;
    bool ok = input != NULL;
    for (uint32_t frame = 0; ok && frame < frames; frame++)
        ok = runner->load(runner, input, frame, err) && runner->run(runner, err);
    return ok;
}

/* For a frame that is wrong after the poison and right after another, the checker's own guess at
 * the cause would mislead. */
static bool blame_first_frame(Error *err) {
    Error found = *err;
    const char *guess = strstr(found.text, "; likely cause");
    return found.kind == ERROR_WRONG &&
           FAIL(err, ERROR_WRONG,
                "%.*s; likely cause: only the first frame is wrong, so it relies on what the "
                "previous frame left, such as a counter that is reset last instead of first",
                (int)(guess ? (size_t)(guess - found.text) : strlen(found.text)), found.text);
}

/* Leaves `output` as it is. */
static bool is_right_again(Runner *runner, const Output *output) {
    Arena arena = {0};
    Error unused;
    Output again = *output;
    bool right = scene_allocate_output(runner->scene, &arena, &again, &unused) &&
                 run_and_check(&(Proof){runner, .output = &again}, output->input, 0, &unused);
    arena_free(&arena);
    return right;
}

/* Where the scene's own frame is wrong too, that is the plainer fault to tell. Otherwise the
 * earlier frame runs once more, so that `output` is the wrong one. */
static bool blame_earlier_frame(Proof *proof, Error *err) {
    Runner *runner = proof->runner;
    const Scene *earlier = proof->output->input;
    const Job *job = &earlier->job;
    if (err->kind != ERROR_WRONG)
        return false;
    if (is_right_again(runner, proof->output))
        return blame_first_frame(err);
    if (!runner->poison(runner, err) || !run_own_frame(proof, 0, err) ||
        !runner->poison(runner, err))
        return false;
    /* Should it be right this time, `err` still tells of the first. */
    run_and_check(proof, earlier, 0, err);
    return runner->scene->problem->block->has_dims
               ? FAIL_IN(err, "in an earlier frame of n=%u tiles=%ux%u", job->n, job->cols,
                         job->rows)
               : FAIL_IN(err, "in an earlier frame of n=%u", job->n);
}

static bool run_as_first_frame(Proof *proof, Error *err) {
    Runner *runner = proof->runner;
    return runner->poison(runner, err) &&
           (run_and_check(proof, runner->scene, 0, err) || blame_first_frame(err));
}

/* An engine's first frame is often empty, and may then read scratch that any other would write. */
static bool lead_in_dynamic(Proof *proof, Error *err) {
    Runner *runner = proof->runner;
    const Scene *earlier = scene_variant(runner->scene, VARIANT_EARLIER, err);
    if (!earlier)
        return false;
    if (!run_and_check(proof, earlier, 0, err))
        return blame_earlier_frame(proof, err);
    if (runner->sees_strays && !run_unchecked(runner, VARIANT_HOSTILE, err))
        return FAIL_IN(err, "on a block with garbage, or a count and a grid past the maxima");
    return run_own_frame(proof, 0, err) && (runner->scene->job.n || run_as_first_frame(proof, err));
}

/* A plan that may use facts from the data is bound to be right on that data alone. */
static bool lead_in_fixed(Proof *proof, Error *err) {
    return run_unchecked(proof->runner, VARIANT_DECOY, err) && run_own_frame(proof, 0, err) &&
           run_as_first_frame(proof, err);
}

bool proof_run(Runner *runner, Output *output, bool compares_inputs, ProofCosts *costs,
               Error *err) {
    Proof proof = {runner, output, .compares_inputs = compares_inputs};
    output->input = runner->scene;
    bool ok = runner->poison(runner, err) &&
              (output->dynamic ? lead_in_dynamic : lead_in_fixed)(&proof, err);
    for (uint32_t frame = 1; ok && frame < runner->scene->frames; frame++)
        ok = run_own_frame(&proof, frame, err);
    *costs = proof.costs;
    return ok;
}

static uint64_t hash_output(const Scene *scene, const Output *output) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < scene->buffer_count; i++)
        if (output->buffers[i])
            hash = hash_bytes(hash, output->buffers[i], scene->buffers[i].bytes);
    return hash;
}

/* In units of the last place of the larger. */
static double spread_ulp(float least, float most) {
    float larger = fmaxf(fabsf(least), fabsf(most));
    return isfinite(larger) ? ((double)most - least) / (nextafterf(larger, INFINITY) - larger) : 0;
}

bool proof_repeat(Runner *runner, Output *output, uint32_t count, Repeats *repeats, Error *err) {
    const Scene *scene = runner->scene;
    Arena arena = {0};
    Texts hashes = {0};
    size_t tiles = scene->problem->sum_tiles ? (size_t)scene->job.cols * scene->job.rows : 0;
    float *sums = arena_allocate_data(&arena, 3 * tiles, sizeof *sums, err);
    double widest = 0;
    bool ok = sums != NULL;
    for (uint32_t run = 0; ok && run < count; run++) {
        ok = run_and_check(&(Proof){runner, .output = output}, scene, 0, err);
        if (!ok)
            break;
        const char *hash = arena_format(&arena, "%" PRIx64, hash_output(scene, output));
        if (!texts_has(hashes, hash))
            LIST_ADD(&arena, hashes, hash);
        float *least = sums + tiles, *most = least + tiles;
        if (tiles)
            scene->problem->sum_tiles(scene, output, sums);
        for (size_t tile = 0; tile < tiles; tile++) {
            least[tile] = run ? fminf(least[tile], sums[tile]) : sums[tile];
            most[tile] = run ? fmaxf(most[tile], sums[tile]) : sums[tile];
            widest = fmax(widest, spread_ulp(least[tile], most[tile]));
        }
    }
    if (ok)
        *repeats = (Repeats){hashes.count, tiles ? widest : NAN};
    arena_free(&arena);
    return ok;
}
