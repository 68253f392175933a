#include "cli/dry_run.h"

#include "base/text.h"
#include "platform/file.h"
#include "run/row.h"

#include <inttypes.h>
#include <string.h>

static void print_plan(Arena *arena, const json_t *entry) {
    const json_t *bundle = json_object_get(entry, "plan");
    size_t i, k;
    json_t *item, *binding;
    printf("%s\n", json_get_text(entry, "config"));
    if (!row_has_status(entry, "ok"))
        printf("  %s: %s\n", json_get_text(entry, "status"), json_get_text(entry, "detail"));
    json_array_foreach(json_object_get(bundle, "buffers"), i, item)
        if (strcmp(json_get_text(item, "role"), "scratch") == 0)
            printf("  scratch %s: %" PRIu64 " bytes\n", json_get_text(item, "name"),
                   json_get_count(item, "bytes"));
    json_array_foreach(json_object_get(bundle, "passes"), i, item) {
        json_t *names = arena_json(arena, json_array());
        json_array_foreach(json_object_get(item, "bind"), k, binding)
            json_append_text(names, json_get_text(binding, "buffer"));
        printf("  %zu. %s: %s", i + 1, json_get_text(item, "name"), bundle_pass_shape(arena, item));
        if (json_object_get(item, "shader"))
            printf(", %s on %s", path_name(json_get_text(item, "shader")),
                   text_join(arena, names, ", "));
        putchar('\n');
    }
}

/* A row's parameters and status, with the job, the tunables and the plan. */
static json_t *plan_entry(const Setup *setup, const Config *config, Compiler *compiler) {
    const Method *method = config->method;
    Error outcome = {0};
    Bundle bundle = {0};
    Scene *scene = scene_create(method->problem, &config->job, &outcome);
    bool planned = scene && method->kind == METHOD_PLAN &&
                   config_build(config, scene, compiler, &bundle, &outcome);
    json_t *entry = row_create(config, setup->run.device, "", &outcome);
    json_object_set(entry, "tune", (json_t *)config->tune);
    if (scene)
        json_object_set(entry, "job", method_job(method, scene));
    if (planned) {
        json_object_set(entry, "folders", (json_t *)method->folders);
        json_set_count(entry, "scratch_bytes", bundle_bytes(&bundle, ROLE_SCRATCH));
        json_object_set_new(entry, "plan", bundle_to_json(&bundle));
    }
    bundle_free(&bundle);
    scene_destroy(&scene);
    return entry;
}

bool dry_run(const Setup *setup, Error *err) {
    const Sweep *sweep = &setup->run.sweep;
    bool as_json = setup->options->json;
    if (setup->assumed)
        note("no usable device, so these plans are for a typical desktop GPU");
    Compiler *compiler = compiler_create();
    size_t broken = 0;
    fputs(as_json ? "[\n" : "", stdout);
    for (size_t i = 0; i < sweep->count; i++) {
        Arena arena = {0};
        const json_t *entry = arena_json(&arena, plan_entry(setup, &sweep->configs[i], compiler));
        if (as_json) {
            json_dumpf(entry, stdout, JSON_COMPACT);
            puts(i + 1 < sweep->count ? "," : "");
        } else {
            print_plan(&arena, entry);
        }
        if (row_is_bad(entry)) {
            note("%s: %s", sweep->configs[i].name, json_get_text(entry, "detail"));
            broken++;
        }
        arena_free(&arena);
        compiler_trim(compiler);
    }
    compiler_destroy(&compiler);
    if (as_json)
        puts("]");
    else
        printf("%zu configurations\n", sweep->count);
    return !broken || FAIL(err, ERROR_FAILED, "%zu of %zu plans are broken", broken, sweep->count);
}
