/* GLSL through shaderc. The SPIR-V that Vulkan gets is left for the driver to optimise. */
#include "base/hash.h"
#include "base/json.h"
#include "base/version.h"
#include "cache/cache.h"
#include "shader/frontend.h"
#include "shader/spirv.h"

#include <limits.h>
#include <shaderc/shaderc.h>

enum { DEEPEST_INCLUDE = 32 };

typedef struct {
    Arena *arena;
    const ShaderSource *source;
    GlslFilter *filter;
    void *context;
} Includes;

static const char *read_file(const Includes *includes, const char *path, Error *err) {
    const char *text = source_read(includes->arena, path, err);
    return text && includes->filter ? includes->filter(includes->arena, text, includes->context)
                                    : text;
}

static shaderc_include_result *resolve_include(void *context, const char *name, int type,
                                               const char *includer, size_t depth) {
    (void)type;
    const Includes *includes = context;
    Arena *arena = includes->arena;
    const char *path = source_find(arena, includes->source, includer, name), *text = NULL;
    Error err = {.text = SOURCE_NOT_FOUND};
    if (depth > DEEPEST_INCLUDE)
        error_set(&err, ERROR_FAILED, "it includes itself");
    else if (path)
        text = read_file(includes, path, &err);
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

const char *glsl_preprocess(Arena *arena, const ShaderSource *source, GlslFilter *filter,
                            void *context, Error *err) {
    Includes includes = {arena, source, filter, context};
    const char *text = read_file(&includes, source->path, err);
    size_t size;
    return text ? run_step(PREPROCESS, &includes, text, &size, err) : NULL;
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
