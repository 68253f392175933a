/* The front end for ready-made SPIR-V. */
#include "shader/spirv.h"

#include "platform/file.h"
#include "shader/frontend.h"

/* Reflection and drivers both take a module on trust, so a damaged one must stop here. */
bool spirv_load(Shader *shader, const ShaderSource *source, Error *err) {
    uint32_t *words =
        (void *)file_read(&shader->arena, source->path, SHADER_MOST_BYTES, &shader->bytes, err);
    if (!words)
        return false;
    if (!spirv_has_header(words, shader->bytes))
        return FAIL(err, ERROR_FAILED, "%s: not a SPIR-V module", source->path);
    /* A validator refuses source languages that are newer than itself, such as Slang. */
    SPIRV_EACH(at, words, shader->bytes)
    if (spirv_op(at) == SpvOpSource && spirv_length(at) > 1)
        words[at - words + 1] = SpvSourceLanguageUnknown;
    shader->words = words;
    if (!spirv_validate(shader, err) || !spirv_specialize(shader, source->defines, err) ||
        !spirv_validate(shader, err))
        return FAIL_IN(err, "%s", source->path);
    spirv_take_lines(shader);
    return true;
}
