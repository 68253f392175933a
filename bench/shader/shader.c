#include "shader/shader.h"

#include "base/hash.h"
#include "base/text.h"
#include "cache/memo.h"
#include "shader/frontend.h"

#include <stdlib.h>

enum { MOST_KEPT = 4096 };

struct Compiler {
    Memo *shaders;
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

static void shader_free(void *value) {
    Shader *shader = value;
    arena_free(&shader->arena);
    free(shader);
}

Compiler *compiler_create(void) {
    Compiler *compiler = allocate(1, sizeof *compiler);
    compiler->shaders = memo_create(shader_free);
    return compiler;
}

void compiler_destroy(Compiler **compiler) {
    if (*compiler)
        memo_destroy(&(*compiler)->shaders);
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
        if (!FRONTENDS[i].compile(shader, source, err))
            return false;
        if (!shader_reflect(shader, source->entry, err))
            return FAIL_IN(err, "%s", source->path);
        shader->hash = hash_text(hash_bytes(0, shader->words, shader->bytes), shader->entry);
        return true;
    }
    return FAIL(err, ERROR_FAILED, "%s must end in .comp, .wgsl or .spv", source->path);
}

typedef struct {
    const ShaderSource *source;
    Error *err;
} Request;

static void *make_shader(void *context) {
    const Request *request = context;
    Shader *shader = allocate(1, sizeof *shader);
    if (compile(shader, request->source, request->err))
        return shader;
    if (request->err->kind != ERROR_UNSUPPORTED)
        request->err->kind = ERROR_FAILED;
    shader_free(shader);
    return NULL;
}

const Shader *compiler_get(Compiler *compiler, const ShaderSource *source, Error *err) {
    uint64_t key = hash_text(hash_text(0, source->path), source->entry ? source->entry : "");
    const json_t *parts[] = {source->defines, source->folders};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *text = json_dumps(parts[i], JSON_SORT_KEYS);
        key = hash_text(key, text ? text : "");
        free(text);
    }
    return memo_get(compiler->shaders, key, make_shader, &(Request){source, err});
}
