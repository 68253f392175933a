#include "measure/proof.h"

#include "base/hash.h"
#include "base/json.h"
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

static bool run_and_check(Runner *runner, uint32_t frame, bool with_inputs, Output *output,
                          ProofCosts *costs, Error *err) {
    const Scene *scene = runner->scene;
    if (!runner->load(runner, scene, frame, err))
        return false;
    double start = system_now();
    if (!runner->run(runner, err))
        return false;
    double ran = system_now();
    if (!proof_fetch(runner, frame, output, err))
        return false;
    *costs = (ProofCosts){MAX(costs->run_s, ran - start), system_now() - ran};
    if (with_inputs && !proof_check_inputs(runner, frame, err))
        return false;
    bool right = scene->problem->check(scene, output, err);
    process_heartbeat();
    return right || (scene->frames > 1 && FAIL_IN(err, "frame %u", frame));
}

bool proof_run(Runner *runner, Output *output, ProofCosts *costs, Error *err) {
    const Scene *scene = runner->scene;
    *costs = (ProofCosts){0};
    bool ok = runner->poison(runner, err) && runner->load(runner, scene->decoy, 0, err) &&
              runner->run(runner, err);
    for (uint32_t frame = 0; ok && frame < scene->frames; frame++)
        ok = run_and_check(runner, frame, frame + 1 == scene->frames, output, costs, err);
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

bool proof_repeat(Runner *runner, Output *output, uint32_t count, json_t *row, Error *err) {
    const Scene *scene = runner->scene;
    Arena arena = {0};
    json_t *hashes = arena_json(&arena, json_object());
    size_t tiles = scene->problem->sum_tiles ? (size_t)scene->job.cols * scene->job.rows : 0;
    float *sums = arena_allocate_data(&arena, 3 * tiles, sizeof *sums, err);
    double widest = 0;
    bool ok = sums != NULL;
    for (uint32_t run = 0; ok && run < count; run++) {
        ok = run_and_check(runner, 0, false, output, &(ProofCosts){0}, err);
        if (!ok)
            break;
        json_set_flag(hashes, arena_format(&arena, "%" PRIx64, hash_output(scene, output)), true);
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
        json_set_count(row, "distinct_outputs", json_object_size(hashes));
    if (ok && tiles)
        json_set_number(row, "sum_spread_ulp", widest);
    arena_free(&arena);
    return ok;
}
