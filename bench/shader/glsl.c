/* GLSL through shaderc. The SPIR-V that Vulkan gets is left for the driver to optimise. */
#include "base/hash.h"
#include "base/json.h"
#include "base/version.h"
#include "cache/cache.h"
#include "shader/frontend.h"
#include "shader/spirv.h"

#include <inttypes.h>
#include <limits.h>
#include <shaderc/shaderc.h>
#include <stdlib.h>

enum { DEEPEST_INCLUDE = 32 };

typedef struct {
    Arena *arena;
    const ShaderSource *source;
    GlslFilter *filter;
    void *context;
    Texts asked;   /* the includer and the name of each #include so far */
    uint64_t read; /* a hash of the files read so far */
} Includes;

static const char *read_file(Includes *includes, const char *path, Error *err) {
    const char *text = source_read(includes->arena, path, err);
    if (!text)
        return NULL;
    includes->read = hash_text(hash_text(includes->read, path), text);
    return includes->filter ? includes->filter(includes->arena, text, includes->context) : text;
}

static const char *read_include(Includes *includes, const char *includer, const char *name,
                                const char **path, Error *err) {
    Arena *arena = includes->arena;
    LIST_ADD(arena, includes->asked, arena_format(arena, "%s", includer));
    LIST_ADD(arena, includes->asked, arena_format(arena, "%s", name));
    *path = source_find(arena, includes->source, includer, name);
    return *path ? read_file(includes, *path, err) : NULL;
}

static shaderc_include_result *resolve_include(void *context, const char *name, int type,
                                               const char *includer, size_t depth) {
    (void)type;
    Includes *includes = context;
    Arena *arena = includes->arena;
    const char *path, *text = NULL;
    Error err = {.text = SOURCE_NOT_FOUND};
    if (depth > DEEPEST_INCLUDE)
        error_set(&err, ERROR_FAILED, "it includes itself");
    else
        text = read_include(includes, includer, name, &path, &err);
    shaderc_include_result *result = arena_allocate(arena, 1, sizeof *result);
    result->source_name = text ? path : "";
    result->source_name_length = strlen(result->source_name);
    result->content = text ? text : arena_format(arena, "%s", err.text);
    result->content_length = strlen(result->content);
    return result;
}

static void release_include(void *context, shaderc_include_result *result) {
    (void)context;
    (void)result;
}

const char *glsl_define(Arena *arena, const json_t *define) {
    if (json_is_boolean(define))
        return json_is_true(define) ? "1" : "0";
    return json_scalar_text(arena, define);
}

static shaderc_compile_options_t make_options(Includes *includes) {
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_1);
    shaderc_compile_options_set_include_callbacks(options, resolve_include, release_include,
                                                  includes);
    /* The device's limits are for the plan's check to apply. */
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_x,
                                      INT_MAX);
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_y,
                                      INT_MAX);
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_z,
                                      INT_MAX);
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)includes->source->defines, name, value) {
        const char *text = glsl_define(includes->arena, value);
        shaderc_compile_options_add_macro_definition(options, name, strlen(name), text,
                                                     strlen(text));
    }
    return options;
}

typedef enum { PREPROCESS, COMPILE, COMPILE_WITH_LINES, OPTIMIZE } Step;

/* The output is followed by a NUL. */
static void *run_step(Step step, Includes *includes, const char *text, size_t *size, Error *err) {
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = make_options(includes);
    if (step >= COMPILE_WITH_LINES) /* the optimiser would otherwise drop the names */
        shaderc_compile_options_set_generate_debug_info(options);
    if (step == OPTIMIZE)
        shaderc_compile_options_set_optimization_level(options,
                                                       shaderc_optimization_level_performance);
    shaderc_compilation_result_t result =
        (step == PREPROCESS ? shaderc_compile_into_preprocessed_text : shaderc_compile_into_spv)(
            compiler, text, strlen(text), shaderc_compute_shader, includes->source->path, "main",
            options);
    void *output = NULL;
    if (shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success) {
        *size = shaderc_result_get_length(result);
        output = memcpy(arena_allocate(includes->arena, *size + 1, 1),
                        shaderc_result_get_bytes(result), *size);
    } else {
        error_set(err, ERROR_FAILED, "%s", shaderc_result_get_error_message(result));
    }
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    return output;
}

/* `record` is `read` and then `asked`, a line each, as an earlier run of the preprocessor left
 * them. True if the same requests lead to the same files. */
static bool replay(Includes includes, Texts record) {
    const char *path;
    for (size_t i = 1; i + 1 < record.count; i += 2)
        if (!read_include(&includes, record.items[i], record.items[i + 1], &path, &(Error){0}))
            return false;
    return record.count && strtoull(record.items[0], NULL, 10) == includes.read;
}

/* The output is cached, after its record and a NUL, since the first use of glslang in a
 * process takes a tenth of a second. */
const char *glsl_preprocess(Arena *arena, const ShaderSource *source, GlslFilter *filter,
                            void *context, Error *err) {
    Includes includes = {arena, source, filter, .context = context};
    const char *text = read_file(&includes, source->path, err), *name;
    if (!text)
        return NULL;
    uint64_t key = hash_text(hash_text(includes.read, TILESWEEP_VERSION), text);
    json_t *value;
    json_object_foreach((json_t *)source->defines, name, value)
        key = hash_text(hash_text(key, name), glsl_define(arena, value));
    size_t size;
    const char *entry = source->included ? NULL : cache_load(arena, "preprocessed", key, &size);
    if (entry) {
        Texts record = texts_split(arena, entry, '\n');
        /* A filter has effects, so it sees the files only once they are known to be right. */
        if (replay((Includes){arena, source, .read = includes.read}, record) &&
            (!filter || replay(includes, record)))
            return entry + strlen(entry) + 1;
    }
    const char *output = run_step(PREPROCESS, &includes, text, &size, err);
    if (!output)
        return NULL;
    const char *asked = texts_join(arena, includes.asked, "\n");
    entry = arena_format(arena, "%" PRIu64 "\n%s%c%s", includes.read, asked, '\0', output);
    cache_store("preprocessed", key, entry, strlen(entry) + 1 + strlen(output) + 1);
    return output;
}

/* `expanded` stands for `text` and all that it includes. */
static bool compile(Shader *shader, Step step, Includes *includes, const char *text,
                    const char *expanded, Error *err) {
    uint64_t key = hash_word(hash_text(0, TILESWEEP_VERSION), step);
    key = hash_text(hash_text(key, includes->source->path), expanded);
    shader->words = cache_load(&shader->arena, "spirv", key, &shader->bytes);
    if (!shader->words) {
        const void *module = run_step(step, includes, text, &shader->bytes, err);
        if (!module)
            return false;
        shader->words =
            memcpy(arena_allocate(&shader->arena, shader->bytes, 1), module, shader->bytes);
        cache_store("spirv", key, shader->words, shader->bytes);
    }
    if (step != COMPILE)
        spirv_take_lines(shader);
    return true;
}

bool glsl_compile(Shader *shader, const ShaderSource *source, Error *err) {
    Arena arena = {0};
    const char *expanded = glsl_preprocess(&arena, source, NULL, NULL, err);
    const char *text = expanded ? source_read(&arena, source->path, err) : NULL;
    bool ok = text && compile(shader, source->checked ? COMPILE_WITH_LINES : COMPILE,
                              &(Includes){.arena = &arena, .source = source}, text, expanded, err);
    arena_free(&arena);
    return ok;
}

bool glsl_optimize(Shader *shader, const char *text, const char *name, Error *err) {
    Includes none = {.arena = &shader->arena, .source = &(ShaderSource){.path = name}};
    return compile(shader, OPTIMIZE, &none, text, text, err);
}
