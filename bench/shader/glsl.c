/* GLSL through shaderc. The SPIR-V is left for the driver to optimise. */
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
} Includes;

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
        text = source_read(arena, path, &err);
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

static shaderc_compile_options_t make_options(const ShaderSource *source, Includes *includes) {
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_1);
    shaderc_compile_options_set_include_callbacks(options, resolve_include, release_include,
                                                  includes);
    shaderc_compile_options_set_generate_debug_info(options);
    /* The device's limits are for the plan's check to apply. */
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_x,
                                      INT_MAX);
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_y,
                                      INT_MAX);
    shaderc_compile_options_set_limit(options, shaderc_limit_max_compute_work_group_size_z,
                                      INT_MAX);
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)source->defines, name, value) {
        const char *text = json_scalar_text(includes->arena, value);
        if (json_is_boolean(value))
            text = json_is_true(value) ? "1" : "0";
        shaderc_compile_options_add_macro_definition(options, name, strlen(name), text,
                                                     strlen(text));
    }
    return options;
}

/* Copies a step's output into `arena`, and releases the step. */
static void *take_output(Arena *arena, shaderc_compilation_result_t step, size_t *size,
                         Error *err) {
    void *output = NULL;
    if (shaderc_result_get_compilation_status(step) == shaderc_compilation_status_success) {
        *size = shaderc_result_get_length(step);
        output = memcpy(arena_allocate(arena, *size, 1), shaderc_result_get_bytes(step), *size);
    } else {
        error_set(err, ERROR_FAILED, "%s", shaderc_result_get_error_message(step));
    }
    shaderc_result_release(step);
    return output;
}

bool glsl_compile(Shader *shader, const ShaderSource *source, Error *err) {
    Arena arena = {0};
    Includes includes = {&arena, source};
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = make_options(source, &includes);
    const char *text = source_read(&arena, source->path, err);
    if (!text)
        goto done;

    size_t size;
    const char *expanded = take_output(
        &arena,
        shaderc_compile_into_preprocessed_text(compiler, text, strlen(text), shaderc_compute_shader,
                                               source->path, "main", options),
        &size, err);
    if (!expanded)
        goto done;
    uint64_t key =
        hash_bytes(hash_text(hash_text(0, TILESWEEP_VERSION), source->path), expanded, size);
    shader->words = cache_load(&shader->arena, "spirv", key, &shader->bytes);
    if (shader->words)
        goto done;

    shader->words =
        take_output(&shader->arena,
                    shaderc_compile_into_spv(compiler, text, strlen(text), shaderc_compute_shader,
                                             source->path, "main", options),
                    &shader->bytes, err);
    if (shader->words)
        cache_store("spirv", key, shader->words, shader->bytes);
done:
    if (shader->words)
        spirv_take_lines(shader);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    arena_free(&arena);
    return shader->words != NULL;
}
