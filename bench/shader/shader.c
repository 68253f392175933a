#include "shader/shader.h"

#include "base/hash.h"
#include "base/text.h"
#include "cache/memo.h"
#include "shader/translate.h"

#include <shaderc/shaderc.h>
#include <stdlib.h>

enum { MOST_KEPT = 4096 };

struct Compiler {
    Memo *shaders;
    /* glslang keeps its tables of built-ins, which cost more than most shaders, while one lives. */
    shaderc_compiler_t keeper;
};

static const struct {
    const char *ending, *name;
    bool (*compile)(Shader *shader, const ShaderSource *source, Error *err);
} FRONTENDS[] = {
    [LANGUAGE_GLSL] = {".comp", "glsl", glsl_compile},
    [LANGUAGE_WGSL] = {".wgsl", "wgsl", wgsl_compile},
    [LANGUAGE_SPIRV] = {".spv", "spirv", spirv_load},
};

const char *language_name(Language language) {
    return FRONTENDS[language].name;
}

/* Failures are remembered too: a sweep asks for one shader many times. */
typedef struct {
    Shader shader;
    Error *failure;
} Outcome;

static void outcome_free(void *value) {
    Outcome *outcome = value;
    arena_free(&outcome->shader.arena);
    free(outcome);
}

Compiler *compiler_create(void) {
    Compiler *compiler = allocate(1, sizeof *compiler);
    compiler->shaders = memo_create(outcome_free);
    compiler->keeper = shaderc_compiler_initialize();
    return compiler;
}

void compiler_destroy(Compiler **compiler) {
    if (!*compiler)
        return;
    memo_destroy(&(*compiler)->shaders);
    shaderc_compiler_release((*compiler)->keeper);
    free(*compiler);
    *compiler = NULL;
}

void compiler_trim(Compiler *compiler) {
    memo_trim(compiler->shaders, MOST_KEPT);
}

static bool compile(Shader *shader, const ShaderSource *source, Error *err) {
    for (size_t i = 0; i < COUNT_OF(FRONTENDS); i++) {
        if (!text_ends_with(source->path, FRONTENDS[i].ending))
            continue;
        shader->language = (Language)i;
        return FRONTENDS[i].compile(shader, source, err) &&
               (shader_reflect(shader, source->entry, err) || FAIL_IN(err, "%s", source->path));
    }
    return FAIL(err, ERROR_FAILED, "%s must end in .comp, .wgsl or .spv", source->path);
}

typedef struct {
    const ShaderSource *source;
    const Shader *original; /* to translate */
} Request;

static void *make_shader(void *context) {
    const Request *request = context;
    Outcome *outcome = allocate(1, sizeof *outcome);
    Shader *shader = &outcome->shader;
    Error err;
    if (request->original ? shader_translate(shader, request->original, request->source, &err)
                          : compile(shader, request->source, &err))
        return outcome;
    if (err.kind != ERROR_UNSUPPORTED)
        err.kind = ERROR_FAILED;
    outcome->failure = arena_allocate(&shader->arena, 1, sizeof err);
    *outcome->failure = err;
    return outcome;
}

static const Shader *get(Compiler *compiler, uint64_t key, Request request, Error *err) {
    const Outcome *outcome = memo_get(compiler->shaders, hash_word(key, request.original != NULL),
                                      make_shader, &request);
    if (outcome->failure)
        *err = *outcome->failure;
    return outcome->failure ? NULL : &outcome->shader;
}

const Shader *compiler_get(Compiler *compiler, const ShaderSource *source, Error *err) {
    uint64_t key = hash_text(hash_text(0, source->path), source->entry ? source->entry : "");
    key = hash_word(key, source->checked);
    char *defines = json_dumps(source->defines, JSON_SORT_KEYS);
    key = hash_text(key, defines ? defines : "");
    free(defines);
    LIST_EACH(folder, source->folders)
        key = hash_text(key, *folder);
    const Shader *shader = get(compiler, key, (Request){source, NULL}, err);
    if (!shader || shader->wgsl || !source->as_wgsl)
        return shader;
    return get(compiler, key, (Request){source, shader}, err);
}

const char *shader_text(Arena *arena, const Shader *shader, const ShaderSource *source,
                        Error *err) {
    return shader->wgsl ? shader->wgsl : glsl_standalone(arena, source, err);
}
