/* GLSL and SPIR-V to WGSL that browsers take:
 *
 *     GLSL -> optimised SPIR-V -> mended SPIR-V -> naga -> mended WGSL -> naga -> SPIR-V
 *
 * Optimising inlines every call, unrolls what asks for it and makes globals local, without which
 * WGSL's uniformity rules would refuse most barriers. A refusal is ERROR_UNSUPPORTED. */
#pragma once

#include "shader/frontend.h"

/* Fills `shader`, which starts zeroed, from the shader that `source` gave. */
bool shader_translate(Shader *shader, const Shader *original, const ShaderSource *source,
                      Error *err);

/* Readies an optimised module for naga. */
bool translate_mend_spirv(Shader *module, const Shader *original, Error *err);
/* Readies naga's text for browsers. Push constants move to `push_binding` of group 0. */
const char *translate_mend_wgsl(Arena *arena, const char *text, const Shader *original,
                                uint32_t push_binding, Error *err);
