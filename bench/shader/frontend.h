/* The steps behind shader.h. A front end fills `words` and `bytes` from the shader's arena. */
#pragma once

#include "shader/shader.h"

#define SHADER_MOST_BYTES (16 * MIB)

bool glsl_compile(Shader *shader, const ShaderSource *source, Error *err);

/* Fills the rest of the shader from its words. */
bool shader_reflect(Shader *shader, const char *entry, Error *err);
