/* The steps behind shader.h. A front end fills `words` and `bytes` from the shader's arena. */
#pragma once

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

/* `wanted`, or without it the only one of `names`, or else "main"; NULL if that is not there. */
const char *entry_choose(const json_t *names, const char *wanted, Error *err);
