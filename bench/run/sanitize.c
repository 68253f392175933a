#include "run/sanitize.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/version.h"
#include "cache/cache.h"
#include "device/simulator.h"
#include "measure/proof.h"
#include "run/row.h"

#include <stdlib.h>
#include <string.h>

/* Raise it when the simulator learns to find more, so that cached verdicts lapse. */
enum { RULES = 2 };

/* What a job may have, to be simulated as it is. The count is prime, so no block ends with it. */
enum { SMALL_N = 5003, LARGEST_N = 20000, MOST_FRAMES = 2 };
#define SMALL_INVOCATIONS (192 * KIB)
#define SMALL_BYTES (4 * MIB)
/* A larger bundle's buffers are not worth filling for a few features. */
#define SPARSE_INVOCATIONS (64 * MIB)
#define SPARSE_BYTES (512 * MIB)

/* A job with its bundle. */
typedef struct {
    Compiler *compiler;
    Config config;
    Scene *scene;
    Bundle bundle;
    bool brief; /* only two runs of the job itself, since the proof would fill the maxima */
    uint64_t key;
} Subject;

Sanitizer sanitizer_create(Compiler *compiler, bool exact) {
    return (Sanitizer){compiler, memo_create(free), exact};
}

void sanitizer_destroy(Sanitizer *sanitizer) {
    memo_destroy(&sanitizer->verdicts);
}

static void subject_free(Subject *subject) {
    bundle_free(&subject->bundle);
    scene_destroy(&subject->scene);
    *subject = (Subject){0};
}

static bool subject_build(Subject *subject, bool checked, Error *err) {
    bundle_free(&subject->bundle);
    subject->bundle = (Bundle){0};
    subject->config.limits.checks_shaders = checked;
    return config_build(&subject->config, subject->scene, subject->compiler, &subject->bundle, err);
}

static bool has_wgsl(const Bundle *bundle) {
    for (uint32_t i = 0; i < bundle->pass_count; i++)
        if (bundle->passes[i].shader && bundle->passes[i].shader->wgsl)
            return true;
    return false;
}

/* Other code than WGSL's, which must lose its clamps, is shared with the device. */
static bool subject_plan(Subject *subject, const Sanitizer *sanitizer, const Config *config,
                         Job job, Error *err) {
    subject_free(subject);
    subject->compiler = sanitizer->compiler;
    subject->config = *config;
    subject->config.job = job;
    subject->scene = config_scene(&subject->config, err);
    bool checked = config->limits.browser;
    return subject->scene && subject_build(subject, checked, err) &&
           (checked || !has_wgsl(&subject->bundle) || subject_build(subject, true, err));
}

static bool is_small(const Bundle *bundle) {
    return simulator_fits(bundle, SMALL_INVOCATIONS, SMALL_BYTES);
}

/* More than one of the tuning's blocks, so that workgroups meet. */
static uint32_t small_count(const Config *config) {
    double block = MAX(json_get_number(config->tune, "workgroup"), 1) *
                   MAX(json_get_number(config->tune, "items"), 1);
    return (uint32_t)MAX(SMALL_N, MIN(block * 5 / 4, 4 * LARGEST_N)) | 1;
}

/* Generated data that is cut down is always the same, so that a sweep over it has one verdict. */
static Job shrunk(const Config *config) {
    Job job = config->job;
    uint32_t largest = job_largest(&job).n;
    job.max_n = job.max_tiles = AUTOMATIC;
    job.n = largest <= LARGEST_N ? MIN(job.n, largest) : MIN(largest, small_count(config));
    if (largest <= LARGEST_N)
        return job;
    job.seed = 1;
    job.order = ORDER_GIVEN;
    if (job.dataset->kind != DATASET_FOLDER)
        job.dataset = dataset_generator("uniform");
    return job;
}

static bool plan_small(Subject *subject, const Sanitizer *sanitizer, const Config *config,
                       Error *err) {
    Job job = shrunk(config);
    if (!subject_plan(subject, sanitizer, config, job, err)) {
        job.n = 1U << (32 - __builtin_clz(job.n | 1));
        if (!subject_plan(subject, sanitizer, config, job, err)) /* it may want whole blocks */
            return false;
    }
    while (!is_small(&subject->bundle)) {
        uint64_t tiles = (uint64_t)job.cols * job.rows;
        if (job_axis(&job, AXIS_TILES.name) == &AXIS_TILES && tiles > 1)
            job_put_tiles(&job, (uint32_t)divide_up(tiles, 4));
        else if (job_axis(&job, AXIS_N.name) && job.n > 1)
            job.n /= 4;
        else
            return FAIL(err, ERROR_UNSUPPORTED, "no count makes its job small enough to simulate");
        if (!subject_plan(subject, sanitizer, config, job, err))
            return false;
    }
    return true;
}

static uint64_t key_for(const Config *config, uint64_t content) {
    const Method *method = config->method;
    const uint64_t parts[] = {RULES,
                              content,
                              method->problem->code,
                              method->ordered,
                              method->dynamic,
                              config->limits.subgroup_size,
                              config->limits.max_groups};
    return hash_text(hash_text(hash_bytes(0, parts, sizeof parts), TILESWEEP_VERSION),
                     method->problem->name);
}

static Verdict run_subject(Subject *subject) {
    const Method *method = subject->config.method;
    Scene *scene = subject->scene;
    Verdict verdict = {0};
    Error *err = &verdict.why;
    Arena arena = {0};
    Output output = {.ordered = method->ordered, .dynamic = method->dynamic};
    Runner *runner = NULL;
    bool ok = scene_allocate_output(scene, &arena, &output, err) &&
              (runner = simulator_runner(scene, &subject->bundle, &subject->config.limits, err));
    scene->frames = MIN(scene->frames, MOST_FRAMES);
    if (ok && subject->brief)
        ok = runner->poison(runner, err) && proof_repeat(runner, &output, 2, &(Repeats){0}, err);
    else if (ok)
        ok = proof_run(runner, &output, true, &(ProofCosts){0}, err);
    verdict.outcome = ok                         ? SANITIZED_YES
                      : err->kind == ERROR_WRONG ? SANITIZED_FINDING
                                                 : SANITIZED_NO;
    verdict.would_hang = runner && simulator_would_hang(runner);
    if (verdict.outcome == SANITIZED_FINDING)
        error_prefix(err, "in the simulator, at %s",
                     texts_join(&arena, job_settings(&arena, &scene->job, AXIS_MEASURES), " "));
    runner_destroy(&runner);
    arena_free(&arena);
    return verdict;
}

static bool recall(uint64_t key, Verdict *verdict) {
    Arena arena = {0};
    size_t size = 0;
    const uint8_t *outcome = cache_load(&arena, "sanitized", key, &size);
    if (outcome && size)
        *verdict = (Verdict){.outcome = (Sanitized)*outcome};
    arena_free(&arena);
    return outcome && size;
}

/* A finding names lines, which can move while the code stays, so it is found afresh. */
static void remember(uint64_t key, const Verdict *verdict) {
    if (verdict->outcome == SANITIZED_YES || verdict->outcome == SANITIZED_PARTLY)
        cache_store("sanitized", key, &(uint8_t){(uint8_t)verdict->outcome}, 1);
}

static void *make_verdict(void *context) {
    Subject *subject = context;
    Verdict *verdict = allocate(1, sizeof *verdict);
    if (recall(subject->key, verdict))
        return verdict;
    verdict->outcome = SANITIZED_NO;
    if (subject->brief && !scene_load(subject->scene, &verdict->why))
        return verdict;
    *verdict = run_subject(subject);
    Error unused;
    if (verdict->outcome != SANITIZED_YES && !subject->config.limits.checks_shaders &&
        subject_build(subject, true, &unused)) {
        Verdict with_lines = run_subject(subject);
        *verdict = with_lines.outcome == verdict->outcome ? with_lines : *verdict;
    }
    remember(subject->key, verdict);
    return verdict;
}

static uint64_t hash_job(uint64_t hash, const Job *job) {
    Arena arena = {0};
    hash = hash_text(hash_word(hash_word(hash, job->seed), job->dataset->hash),
                     texts_join(&arena, job_settings(&arena, job, AXIS_MEASURES), " "));
    arena_free(&arena);
    return hash;
}

static Verdict judge(const Sanitizer *sanitizer, Subject *subject, uint64_t content) {
    subject->key = key_for(&subject->config, hash_word(content, subject->brief));
    return *(Verdict *)memo_get(sanitizer->verdicts, subject->key, make_verdict, subject);
}

static Verdict judge_small(const Sanitizer *sanitizer, Subject *subject) {
    Verdict verdict = {.outcome = SANITIZED_NO};
    if (!scene_load(subject->scene, &verdict.why))
        return verdict;
    uint64_t content = hash_word(bundle_hash(&subject->bundle), subject->scene->hash);
    return judge(sanitizer, subject, hash_job(content, &subject->config.job));
}

static bool has_shader(const Bundle *bundle, const ShaderSource *wanted) {
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++) {
        const ShaderSource *source = &pass->source;
        if (pass->shader && strcmp(source->path, wanted->path) == 0 &&
            strcmp(source->entry ? source->entry : "", wanted->entry ? wanted->entry : "") == 0 &&
            (source->defines == wanted->defines || json_equal(source->defines, wanted->defines)))
            return true;
    }
    return false;
}

static bool has_shaders_beyond(const Bundle *bundle, const Bundle *small) {
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++)
        if (pass->shader && !has_shader(small, &pass->source))
            return true;
    return false;
}

/* The configuration's own bundle: on few features if it is dynamic, and otherwise on all. The small
 * plan has met the job's own survival, so a sweep over that shares this dearer run. */
static Verdict judge_own(const Sanitizer *sanitizer, const Config *config, const Bundle *bundle,
                         const Job *small) {
    Arena arena = {0};
    Job job = config->job;
    if (config->method->dynamic) {
        Job largest = job_largest(&job);
        job = *small;
        job.max_n = largest.n;
        job.max_tiles = largest.cols * largest.rows;
        if (!sanitizer->exact)
            job_put(&arena, &job, &AXIS_SURVIVAL, 0.5);
    }
    Subject own = {0};
    Verdict verdict = {.outcome = SANITIZED_NO};
    if (subject_plan(&own, sanitizer, config, job, &verdict.why) &&
        (sanitizer->exact || !has_shaders_beyond(bundle, &own.bundle))) {
        own.brief = true;
        verdict = judge(sanitizer, &own, hash_job(bundle_hash(&own.bundle), &job));
    }
    subject_free(&own);
    arena_free(&arena);
    return verdict;
}

static Verdict judge_large(const Sanitizer *sanitizer, const Config *config, const Bundle *bundle) {
    Subject small = {0};
    Verdict verdict = {.outcome = SANITIZED_NO};
    bool planned = plan_small(&small, sanitizer, config, &verdict.why);
    if (planned)
        verdict = judge_small(sanitizer, &small);
    else
        error_prefix(&verdict.why, "on a small input");
    Job job = planned ? small.config.job : shrunk(config);
    bool unseen = has_shaders_beyond(bundle, planned ? &small.bundle : &(Bundle){0});
    subject_free(&small);
    if (planned && verdict.outcome != SANITIZED_YES)
        return verdict;
    if (sanitizer->exact || (unseen && config->method->dynamic &&
                             simulator_fits(bundle, SPARSE_INVOCATIONS, SPARSE_BYTES))) {
        Verdict own = judge_own(sanitizer, config, bundle, &job);
        if (own.outcome != SANITIZED_NO || sanitizer->exact)
            return own;
    }
    if (planned && unseen)
        verdict.outcome = SANITIZED_PARTLY;
    return verdict;
}

Verdict sanitize(const Sanitizer *sanitizer, const Config *config, const Bundle *bundle,
                 uint64_t input) {
    Verdict verdict = {.outcome = SANITIZED_NO};
    uint64_t content = hash_word(hash_word(bundle_hash(bundle), input), sanitizer->exact);
    uint64_t key = key_for(config, hash_job(content, &config->job));
    if (recall(key, &verdict))
        return verdict;
    Subject subject = {0};
    bool has_many = job_axis(&config->job, AXIS_N.name) && job_largest(&config->job).n > LARGEST_N;
    if (has_many || !is_small(bundle))
        verdict = judge_large(sanitizer, config, bundle);
    else if (subject_plan(&subject, sanitizer, config, config->job, &verdict.why))
        verdict = judge_small(sanitizer, &subject);
    subject_free(&subject);
    remember(key, &verdict);
    return verdict;
}

void verdict_to_row(const Verdict *verdict, json_t *row) {
    static const char *const NAMES[] = {"", "yes", "partly", "no", "skipped", "finding"};
    json_set_text(row, "sanitized", NAMES[verdict->outcome]);
    Arena arena = {0};
    const char *detail = json_get_text(row, "detail");
    if (verdict->outcome == SANITIZED_NO && row_status(row) <= STATUS_UNSTABLE)
        json_set_text(row, "detail",
                      arena_format(&arena, "%s%snot sanitised: %s", detail, *detail ? "; " : "",
                                   verdict->why.text));
    arena_free(&arena);
}
