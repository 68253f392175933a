/* Calls a method's Lua functions. */
#include "sweep/catalog.h"

#include "base/json.h"
#include "script/script.h"

#include <math.h>
#include <string.h>

json_t *method_call(Arena *arena, const Method *method, const char *function, const json_t *job,
                    const json_t *tune, const Limits *limits, Error *err) {
    json_t *arguments =
        arena_json(arena, json_pack("[O, O, o]", job, tune, limits_to_json(limits)));
    return script_run(arena,
                      &(ScriptCall){.path = method->path,
                                    .folders = method->folders,
                                    .function = function,
                                    .arguments = arguments},
                      err);
}

bool method_complete(const Method *method, const Job *job, const Limits *limits, json_t *tune,
                     Error *err) {
    if (json_object_size(tune) == json_object_size(method->tunables))
        return true;
    Arena arena = {0};
    const json_t *table = job_table(&arena, job, method->dynamic);
    const json_t *chosen = method->has_defaults
                               ? method_call(&arena, method, "defaults", table, tune, limits, err)
                               : NULL;
    bool ok = chosen || !method->has_defaults;
    const char *name;
    json_t *values;
    json_object_foreach((json_t *)method->tunables, name, values) {
        json_t *value = json_object_get(chosen, name);
        if (!json_object_get(tune, name))
            json_object_set(tune, name,
                            json_scalar_text(&arena, value) ? value : json_array_get(values, 0));
    }
    arena_free(&arena);
    if (!ok)
        err->kind = ERROR_USAGE;
    return ok;
}

bool method_accepts(const Method *method, const Scene *scene, Error *err) {
    LIST_EACH(axis, scene->job.axes)
        if ((*axis)->traits & AXIS_OPTIONAL && !job_is_default(&scene->job, *axis) &&
            !texts_has(method->handles, (*axis)->name))
            return FAIL(err, ERROR_UNSUPPORTED, "its `handles` does not list %s", (*axis)->name);
    return method->dynamic || scene->is_exact ||
           FAIL(err, ERROR_UNSUPPORTED,
                "it is not dynamic, so each maximum must be the real value");
}

json_t *method_job(const Method *method, const Scene *scene) {
    return method->dynamic ? scene->dynamic_table : scene->table;
}

/* Each becomes the same 32 bits again in a plan's list of words. JSON has no NaN or infinity. */
static json_t *words_of(const SceneBuffer *buffer) {
    const char *types = buffer->word_types ? buffer->word_types : "u";
    size_t period = strlen(types);
    json_t *words = json_array();
    for (size_t i = 0; i < buffer->bytes / sizeof(uint32_t); i++) {
        union {
            uint32_t u;
            int32_t i;
            float f;
        } word = {((const uint32_t *)buffer->data)[i]};
        char type = types[i % period];
        json_array_append_new(words, type == 'f' && isfinite(word.f) ? json_real(word.f)
                                     : type == 'i'                   ? json_integer(word.i)
                                                                     : json_integer(word.u));
    }
    return words;
}

static const SceneBuffer *find_baked(const Scene *scene, const char *name, Error *err) {
    Arena arena = {0};
    Texts inputs = {0};
    const SceneBuffer *found = NULL;
    for (const SceneBuffer *each = scene->buffers; each < scene->buffers + scene->buffer_count;
         each++)
        if (each->role == ROLE_INPUT) {
            LIST_ADD(&arena, inputs, each->name);
            found = strcmp(each->name, name) == 0 ? each : found;
        }
    if (!found)
        texts_unknown("input", name, inputs, err);
    arena_free(&arena);
    return found;
}

bool method_bake(const Method *method, const Scene *scene, json_t *job, Error *err) {
    if (method->bakes.count)
        json_object_set_new(job, "inputs", json_object());
    LIST_EACH(name, method->bakes) {
        const SceneBuffer *input = find_baked(scene, *name, err);
        if (!input)
            return FAIL_IN(err, "%s: bakes", method->path);
        if (input->per_frame)
            return FAIL(err, ERROR_UNSUPPORTED,
                        "it bakes '%s', which changes with every frame; bind that instead", *name);
        if (input->bytes > BUNDLE_MOST_WORDS * sizeof(uint32_t))
            return FAIL(err, ERROR_UNSUPPORTED,
                        "it bakes '%s', which is past the limit of %d words", *name,
                        BUNDLE_MOST_WORDS);
        json_object_set_new(json_object_get(job, "inputs"), *name, words_of(input));
    }
    return true;
}
