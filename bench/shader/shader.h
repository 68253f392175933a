/* Compiles shaders to SPIR-V and reads their interface. Needs no device. */
#pragma once

#include "base/texts.h"
#include "shader/features.h"

enum { SHADER_MOST_BINDINGS = 32 };

typedef struct {
    const char *path;      /* its ending picks the compiler */
    const char *entry;     /* NULL for the only one, or else "main" */
    const json_t *defines; /* names to strings, numbers and booleans; may be NULL */
    Texts folders;         /* where #include looks, after the including file's own folder */
    bool as_wgsl;          /* GLSL and SPIR-V are translated */
    bool checked;     /* for a device that finds faults: GLSL keeps lines, WGSL clamps no index */
    json_t *included; /* optional: the first compile of this source appends the files' paths */
} ShaderSource;

typedef struct {
    const char *name;
    uint32_t set, binding;
    bool uniform, writable;
    uint64_t least_bytes;
    uint64_t layout; /* a hash of its offsets and strides */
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
    uint64_t shared_bytes, push_bytes, push_layout, features;
    ShaderBinding bindings[SHADER_MOST_BINDINGS]; /* those that the entry point uses */
    uint32_t binding_count;

    /* For WGSL, written or translated: the whole module that `words` were made from. */
    const char *wgsl;
    const char *browser_objection; /* why a browser refuses that text, or NULL */
    uint64_t browser_shared_bytes; /* as WebGPU counts them */
    uint32_t push_binding;         /* where a translation has the push constants, in group 0 */
} Shader;

/* NULL where the shader does not use it. */
const ShaderBinding *shader_binding(const Shader *shader, uint32_t set, uint32_t binding);
/* One readable file that compiles to this shader: its WGSL, or else its GLSL with the includes and
 * defines written out. Not for ready-made SPIR-V, unless it was translated. */
const char *shader_text(Arena *arena, const Shader *shader, const ShaderSource *source, Error *err);

/* The source of the instruction at words[word]; NULL where the module does not tell. */
const ShaderLine *shader_line(const Shader *shader, size_t word);

/* The compute entry points of a .wgsl file, in its order; none for any other. */
Texts shader_entry_points(Arena *arena, const ShaderSource *source);

typedef struct Compiler Compiler;

Compiler *compiler_create(void);
void compiler_destroy(Compiler **compiler);

/* The compiler owns the shader, and makes each one once. Thread-safe. A broken shader is
 * ERROR_FAILED, with its file and line; a missing compiler, or a shader that cannot be
 * translated, is ERROR_UNSUPPORTED. */
const Shader *compiler_get(Compiler *compiler, const ShaderSource *source, Error *err);

/* Frees all shaders if there are many. None may be in use. */
void compiler_trim(Compiler *compiler);
