#include "cli/dry_run.h"

#include "base/json.h"
#include "platform/file.h"
#include "run/row.h"
#include "run/sanitize.h"

#include <inttypes.h>
#include <string.h>

static void print_plan(Arena *arena, const json_t *entry, bool repeats) {
    const json_t *bundle = json_object_get(entry, "plan");
    size_t i, k;
    json_t *item, *binding;
    printf("%s\n", json_get_text(entry, "config"));
    /* A fault's cause goes to standard error. */
    if (row_is_bad(entry))
        printf("  %s%s\n", json_get_text(entry, "status"), repeats ? ", for the same reason" : "");
    else if (row_status(entry) != STATUS_OK)
        printf("  %s: %s\n", json_get_text(entry, "status"), json_get_text(entry, "detail"));
    json_array_foreach(json_object_get(bundle, "buffers"), i, item)
        if (strcmp(json_get_text(item, "role"), "scratch") == 0)
            printf("  scratch %s: %" PRIu64 " bytes\n", json_get_text(item, "name"),
                   json_get_count(item, "bytes"));
    json_array_foreach(json_object_get(bundle, "passes"), i, item) {
        Texts names = {0};
        json_array_foreach(json_object_get(item, "bind"), k, binding)
            LIST_ADD(arena, names, json_get_text(binding, "buffer"));
        printf("  %zu. %s: %s", i + 1, json_get_text(item, "name"), bundle_pass_shape(arena, item));
        if (json_object_get(item, "shader"))
            printf(", %s on %s", path_name(json_get_text(item, "shader")),
                   texts_join(arena, names, ", "));
        putchar('\n');
    }
}

static json_t *describe_block(const BlockLayout *block) {
    json_t *out = json_pack("{s:s, s:i, s:[i]}", "buffer", block->name, "bytes", (int)block->size,
                            "n", (int)block->counts[0]);
    if (block->counts[1] != block->counts[0])
        json_array_append_new(json_object_get(out, "n"), json_integer((int)block->counts[1]));
    json_object_set(out, "fields", (json_t *)block->fields);
    if (block->has_dims)
        json_set_count(out, "dims", block->dims);
    return out;
}

/* What is emitted will be shipped, so it is sanitised. `--emit source` plans for a browser's limits
 * as ever, and translates nothing. */
static bool build(const Options *options, const Config *config, const Scene *scene,
                  Compiler *compiler, Bundle *bundle, Verdict *verdict, Error *err) {
    Config own = *config;
    own.limits.keeps_sources = options->emit && strcmp(options->emit, "source") == 0;
    if (!config_build(&own, scene, compiler, bundle, err))
        return false;
    if (options->emit && options->no_sanitize) {
        verdict->outcome = SANITIZED_SKIPPED;
    } else if (options->emit) {
        Sanitizer sanitizer = sanitizer_create(compiler, true);
        *verdict = sanitize(&sanitizer, &own, bundle, 0);
        sanitizer_destroy(&sanitizer);
    }
    if (verdict->outcome == SANITIZED_FINDING)
        *err = verdict->why;
    return verdict->outcome != SANITIZED_FINDING;
}

/* A row's parameters and status, with the job, the tunables and the bundle. */
static json_t *plan_entry(const Setup *setup, const Config *config, Compiler *compiler) {
    const Method *method = config->method;
    const char *emit = setup->options->emit;
    Error outcome = {0};
    Bundle bundle = {0};
    Verdict verdict = {0};
    json_t *plan = NULL;
    Scene *scene = config_scene(config, &outcome);
    if (scene && method->kind == METHOD_PLAN &&
        build(setup->options, config, scene, compiler, &bundle, &verdict, &outcome))
        plan = emit ? bundle_emit(&bundle.arena, &bundle, &outcome)
                    : arena_json(&bundle.arena, bundle_to_json(&bundle));
    json_t *entry = row_create(config, setup->run.device, "", &outcome);
    verdict_to_row(&verdict, entry);
    json_object_set(entry, "tune", (json_t *)config->tune);
    if (scene)
        json_object_set(entry, "job", method_job(method, scene));
    if (plan) {
        json_object_set_new(entry, "folders", texts_to_json(method->folders));
        json_set_count(entry, "scratch_bytes", bundle_bytes(&bundle, ROLE_SCRATCH));
        json_set_count(entry, "subgroup_size", config->limits.subgroup_size);
        json_set_flag(entry, "dynamic", method->dynamic);
        json_object_set_new(entry, "bakes", texts_to_json(method->bakes));
        if (method->problem->block)
            json_object_set_new(entry, "block", describe_block(method->problem->block));
        json_object_set(entry, "plan", plan);
    }
    bundle_free(&bundle);
    scene_destroy(&scene);
    return entry;
}

bool dry_run(const Setup *setup, Error *err) {
    const Sweep *sweep = &setup->run.sweep;
    bool as_json = setup->options->json;
    Arena kept = {0};
    Faults faults = {.arena = &kept};
    Compiler *compiler = compiler_create();
    size_t broken = 0;
    fputs(as_json ? "[\n" : "", stdout);
    for (size_t i = 0; i < sweep->count; i++) {
        Arena arena = {0};
        const json_t *entry = arena_json(&arena, plan_entry(setup, &sweep->configs[i], compiler));
        bool repeats = row_repeats_fault(&faults, entry);
        if (as_json) {
            json_dumpf(entry, stdout, JSON_COMPACT);
            puts(i + 1 < sweep->count ? "," : "");
        } else {
            print_plan(&arena, entry, repeats);
        }
        if (row_is_bad(entry) && !repeats)
            note("%s: %s", sweep->configs[i].name, json_get_text(entry, "detail"));
        broken += row_is_bad(entry);
        arena_free(&arena);
        compiler_trim(compiler);
    }
    compiler_destroy(&compiler);
    arena_free(&kept);
    if (as_json)
        puts("]");
    else
        printf("%zu configurations\n", sweep->count);
    return !broken || FAIL(err, ERROR_FAILED, "%zu of %zu plans are broken", broken, sweep->count);
}
