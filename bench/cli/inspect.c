/* tilesweep inspect: the two sides that a plan joins. */
#include "base/json.h"
#include "cli/commands.h"
#include "sweep/catalog.h"

enum { SMALL_N = 1024 };

/* Sizes are those of a small job, whose count is returned too. */
static bool add_buffers(json_t *out, Arena *arena, const Problem *problem, Error *err) {
    Job job = job_create(arena, problem);
    job.n = MIN(job.n, SMALL_N);
    Scene *scene = scene_create(problem, &job, err);
    if (!scene)
        return false;
    json_t *buffers = json_array();
    for (const SceneBuffer *each = scene->buffers; each < scene->buffers + scene->buffer_count;
         each++)
        json_array_append_new(buffers,
                              json_pack("{s:s, s:s, s:I, s:b}", "name", each->name, "role",
                                        each->role == ROLE_INPUT ? "input" : "output", "bytes",
                                        (json_int_t)each->bytes, "moves", each->per_frame));
    json_object_set_new(out, "job", json_deep_copy(scene->table));
    json_object_set_new(out, "buffers", buffers);
    scene_destroy(&scene);
    return true;
}

static json_t *describe_entry(const Shader *shader) {
    json_t *bindings = json_array();
    for (const ShaderBinding *each = shader->bindings;
         each < shader->bindings + shader->binding_count; each++)
        json_array_append_new(
            bindings, json_pack("{s:o, s:i, s:i, s:s, s:b, s:I}", "name", json_text(each->name),
                                "group", each->set, "binding", each->binding, "type",
                                each->uniform ? "uniform" : "storage", "writable", each->writable,
                                "least_bytes", (json_int_t)each->least_bytes));
    return json_pack("{s:o, s:[i, i, i], s:I, s:o}", "entry", json_text(shader->entry), "workgroup",
                     shader->workgroup[0], shader->workgroup[1], shader->workgroup[2], "push_bytes",
                     (json_int_t)shader->push_bytes, "bindings", bindings);
}

static ShaderSource source_of(const Options *options, const Catalog *catalog, const char *path) {
    Arena *arena = options->arena;
    json_t *defines = arena_json(arena, json_object()), *values;
    Texts folders = {0};
    const char *name;
    json_object_foreach(options->axes, name, values)
        json_object_set(defines, name, json_array_get(values, json_array_size(values) - 1));
    LIST_EACH(root, catalog->roots)
        LIST_ADD(arena, folders, arena_format(arena, "%s/common", *root));
    return (ShaderSource){.path = path,
                          .defines = defines,
                          .folders = folders,
                          .included = arena_json(arena, json_array())};
}

static bool add_shader(json_t *out, const Options *options, ShaderSource source, Error *err) {
    Texts entries = options->entries ? texts_split(options->arena, options->entries, ',')
                                     : shader_entry_points(options->arena, &source);
    if (!entries.count)
        LIST_ADD(options->arena, entries, NULL);
    json_object_set_new(out, "entries", json_array());
    json_object_set(out, "includes", source.included);
    json_object_set_new(out, "folders", texts_to_json(source.folders));
    Compiler *compiler = compiler_create();
    bool ok = true;
    for (size_t i = 0; ok && i < entries.count; i++) {
        source.entry = entries.items[i];
        const Shader *shader = compiler_get(compiler, &source, err);
        ok = shader &&
             !json_array_append_new(json_object_get(out, "entries"), describe_entry(shader));
    }
    compiler_destroy(&compiler);
    if (!ok)
        err->kind = ERROR_USAGE;
    return ok;
}

bool command_inspect(const Options *options, Error *err) {
    Arena *arena = options->arena;
    Catalog catalog;
    Texts operands = options->operands;
    if (!catalog_open(&catalog, arena, options->kernels, options->timeout, err))
        return false;
    const Problem *problem = catalog_problem(&catalog, operands.items[0], err);
    json_t *out = arena_json(arena, json_object());
    if (!problem || !add_buffers(out, arena, problem, err) ||
        (operands.count > 1 &&
         !add_shader(out, options, source_of(options, &catalog, operands.items[1]), err)))
        return false;
    json_print(out);
    return true;
}
