/* Compiles shaders to SPIR-V and reads their interface. Needs no device. */
#pragma once

#include "base/arena.h"
#include "shader/features.h"

enum { SHADER_MOST_BINDINGS = 32 };

typedef struct {
    const char *path;      /* its ending picks the compiler */
    const char *entry;     /* NULL for the only one, or else "main" */
    const json_t *defines; /* names to strings, numbers and booleans; may be NULL */
    const json_t *folders; /* where #include looks, after the including file's own folder */
} ShaderSource;

typedef struct {
    const char *name;
    uint32_t set, binding;
    bool uniform, writable;
    uint64_t least_bytes;
} ShaderBinding;

typedef enum { LANGUAGE_GLSL, LANGUAGE_WGSL, LANGUAGE_SPIRV } Language;

/* "glsl", "wgsl" or "spirv". */
const char *language_name(Language language);

/* Where the instructions come from, from the one at `word` to the next entry's. */
typedef struct {
    uint32_t word, line; /* line 0 is none */
    const char *path;
} ShaderLine;

/* Immutable once made. */
typedef struct {
    Arena arena;
    Language language; /* of its source */
    /* Names stay, and source text and lines do not. What comes from WGSL zeroes its workgroup
     * memory itself, with plain stores and a barrier. */
    const uint32_t *words;
    size_t bytes;
    ShaderLine *lines;
    size_t line_count;
    uint64_t hash; /* of the words and the entry point */
    uint32_t spirv_version;
    const char *entry;
    uint32_t workgroup[3];
    uint64_t shared_bytes, push_bytes, features;
    ShaderBinding bindings[SHADER_MOST_BINDINGS]; /* those that the entry point uses */
    uint32_t binding_count;
} Shader;

/* The source of the instruction at words[word]; NULL where the module does not tell. */
const ShaderLine *shader_line(const Shader *shader, size_t word);

typedef struct Compiler Compiler;

Compiler *compiler_create(void);
void compiler_destroy(Compiler **compiler);

/* The compiler owns the shader, and makes each one once. Thread-safe. A broken shader is
 * ERROR_FAILED, with its file and line; a missing compiler is ERROR_UNSUPPORTED. */
const Shader *compiler_get(Compiler *compiler, const ShaderSource *source, Error *err);

/* Frees all shaders if there are many. None may be in use. */
void compiler_trim(Compiler *compiler);
