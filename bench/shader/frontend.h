/* The steps behind shader.h. A front end fills `words` and `bytes` from the shader's arena. */
#pragma once

#include "base/texts.h"
#include "shader/shader.h"

#define SHADER_MOST_BYTES (16 * MIB)

bool glsl_compile(Shader *shader, const ShaderSource *source, Error *err);
bool wgsl_compile(Shader *shader, const ShaderSource *source, Error *err);
bool spirv_load(Shader *shader, const ShaderSource *source, Error *err);

/* Fills the rest of the shader from its words, which must be valid SPIR-V. */
bool shader_reflect(Shader *shader, const char *entry, Error *err);

/* A source file, without the byte-order mark that editors on Windows start one with. */
char *source_read(Arena *arena, const char *path, Error *err);
/* The file that `includer` means by #include "name"; NULL where there is none. */
const char *source_find(Arena *arena, const ShaderSource *source, const char *includer,
                        const char *name);
#define SOURCE_NOT_FOUND "not beside the shader, in the method's folder or in kernels/common"
/* Closes the gaps that removed lines leave. */
const char *source_tidy(Arena *arena, const char *text);

/* `wanted`, or without it the only one of `names`, or else "main"; NULL if that is not there. */
const char *entry_choose(Texts names, const char *wanted, Error *err);
/* False for a define that is neither a number nor a boolean. */
bool define_number(const json_t *define, double *value);

/* A define as a macro's text. */
const char *glsl_define(Arena *arena, const json_t *define);
/* The preprocessor's output, where it reads each file as `filter` returns it. */
typedef const char *GlslFilter(Arena *arena, const char *text, void *context);
const char *glsl_preprocess(Arena *arena, const ShaderSource *source, GlslFilter *filter,
                            void *context, Error *err);
/* With its includes inlined, its defines written out and dead branches removed. */
const char *glsl_standalone(Arena *arena, const ShaderSource *source, Error *err);
const char *glsl_after_version(Arena *arena, const char *text, const char *addition);
/* Compiles standalone text with the optimiser. */
bool glsl_optimize(Shader *shader, const char *text, const char *name, Error *err);
