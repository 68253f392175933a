/* Makes a configuration's bundle, and sees that the tunables in its name are those that run. */
#include "sweep/sweep.h"

#include "base/json.h"

#include <inttypes.h>
#include <string.h>

static json_t *plan_table(Arena *arena, const Config *config, const Scene *scene,
                          const json_t *tune, Error *err) {
    json_t *job = arena_json(arena, json_copy(method_job(config->method, scene)));
    return method_bake(config->method, scene, job, err)
               ? method_call(arena, config->method, "plan", job, tune, &config->limits, err)
               : NULL;
}

Scene *config_scene(const Config *config, Error *err) {
    Scene *scene = scene_create(config->method->problem, &config->job, err);
    if (scene && config->method->bakes.count && !scene_load(scene, err))
        scene_destroy(&scene);
    return scene;
}

static bool build(const Config *config, const Scene *scene, const json_t *table, Compiler *compiler,
                  Bundle *bundle, Error *err) {
    const Method *method = config->method;
    return (scene_read_plan(scene, table, method->folders, bundle, err) ||
            FAIL_IN(err, "%s", method->path)) &&
           bundle_compile(bundle, compiler, &config->limits, err);
}

static uint64_t invocations_of(const Shader *shader) {
    return (uint64_t)shader->workgroup[0] * shader->workgroup[1] * shader->workgroup[2];
}

/* The passes as planned for another listed workgroup size; NULL where there is none. */
static const json_t *passes_at_other_size(Arena *arena, const Config *config, const Scene *scene) {
    json_t *tune = arena_json(arena, json_deep_copy(config->tune)), *size;
    Error unused;
    size_t i;
    json_array_foreach(json_object_get(config->method->tunables, "workgroup"), i, size)
        if (json_number_value(size) != json_get_number(config->tune, "workgroup")) {
            json_object_set(tune, "workgroup", size);
            return json_object_get(plan_table(arena, config, scene, tune, &unused), "passes");
        }
    return NULL;
}

/* Some pass must have that size, in all or along x, and not by chance: where passes follow the
 * tunable, it is one of those. A bundle for no features, or without its idle passes, may lack it.
 */
static bool check_workgroup(const Config *config, const Scene *scene, const json_t *table,
                            Bundle *bundle, Error *err) {
    const json_t *passes = json_object_get(table, "passes");
    uint64_t size;
    if (!json_whole(json_object_get(config->tune, "workgroup"), UINT32_MAX, &size) ||
        json_array_size(passes) != bundle->pass_count ||
        (job_axis(&scene->job, AXIS_N.name) && !scene->features.room))
        return true;
    const json_t *others = passes_at_other_size(&bundle->arena, config, scene);
    bool any_follows = json_array_size(others) == bundle->pass_count && !json_equal(passes, others);
    const Pass *odd = NULL;
    for (uint32_t i = bundle->pass_count; i-- > 0;) {
        const Shader *shader = bundle->passes[i].shader;
        if (!shader ||
            (any_follows && json_equal(json_array_get(passes, i), json_array_get(others, i))))
            continue;
        if (invocations_of(shader) == size || shader->workgroup[0] == size)
            return true;
        odd = &bundle->passes[i];
    }
    return !odd ||
           FAIL(err, ERROR_UNSUPPORTED,
                "workgroup=%" PRIu64 " would not run: the shader of pass '%s' has a "
                "workgroup of %" PRIu64 "; take its size from a define, or drop the tunable",
                size, odd->name, invocations_of(odd->shader));
}

bool config_build(const Config *config, const Scene *scene, Compiler *compiler, Bundle *bundle,
                  Error *err) {
    const json_t *table = method_accepts(config->method, scene, err)
                              ? plan_table(&bundle->arena, config, scene, config->tune, err)
                              : NULL;
    return table && build(config, scene, table, compiler, bundle, err) &&
           check_workgroup(config, scene, table, bundle, err);
}

/* Without what changes no run, or does so only through a shader's code. */
static const json_t *skeleton_of(Arena *arena, const json_t *table) {
    json_t *skeleton = arena_json(arena, json_deep_copy(table)), *pass;
    size_t i;
    json_array_foreach(json_object_get(skeleton, "passes"), i, pass) {
        json_object_del(pass, "defines");
        json_object_del(pass, "name");
        json_object_del(pass, "cost");
    }
    return skeleton;
}

static bool runs_alike(const Config *config, const Scene *scene, const json_t *tune,
                       Compiler *compiler, const Bundle *bundle) {
    Bundle other = {0};
    Arena *arena = &other.arena;
    Error unused;
    const json_t *own = plan_table(arena, config, scene, config->tune, &unused);
    const json_t *table = plan_table(arena, config, scene, tune, &unused);
    bool alike = json_equal(skeleton_of(arena, own), skeleton_of(arena, table)) &&
                 build(config, scene, table, compiler, &other, &unused);
    for (uint32_t i = 0; alike && i < bundle->pass_count; i++)
        alike = !bundle->passes[i].shader ||
                bundle->passes[i].shader->hash == other.passes[i].shader->hash;
    bundle_free(&other);
    return alike;
}

bool config_check_effect(const Config *config, const Scene *scene, Compiler *compiler,
                         const Bundle *bundle, Error *err) {
    Arena arena = {0};
    bool ok = true;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)config->tune, name, value) {
        json_t *tune = arena_json(&arena, json_deep_copy(config->tune));
        json_object_del(tune, name);
        Error unused;
        if (!ok || !method_complete(config->method, &config->job, &config->limits, tune, &unused))
            continue;
        const char *chosen = json_scalar_text(&arena, value);
        const char *usual = json_scalar_text(&arena, json_object_get(tune, name));
        ok = strcmp(chosen, usual) == 0 || !runs_alike(config, scene, tune, compiler, bundle) ||
             FAIL(err, ERROR_UNSUPPORTED,
                  "%s=%s would not run: for this job it gives the same passes and code as the "
                  "default, %s",
                  name, chosen, usual);
    }
    arena_free(&arena);
    return ok;
}
