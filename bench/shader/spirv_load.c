/* The front end for ready-made SPIR-V. */
#include "shader/spirv.h"

#include "platform/file.h"
#include "shader/frontend.h"

#include <spirv-tools/libspirv.h>

static spv_target_env oldest_vulkan(uint32_t version) {
    if (version <= SPIRV_1(3))
        return SPV_ENV_VULKAN_1_1;
    return version <= SPIRV_1(5) ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_3;
}

static bool validate(const Shader *shader, Error *err) {
    spv_context context = spvContextCreate(oldest_vulkan(shader->words[1]));
    spv_diagnostic why = NULL;
    bool ok = spvValidateBinary(context, shader->words, shader->bytes / sizeof(uint32_t), &why) ==
              SPV_SUCCESS;
    if (!ok)
        error_set(err, ERROR_FAILED, "not valid SPIR-V for Vulkan: %s",
                  why ? why->error : "the validator gave no reason");
    spvDiagnosticDestroy(why);
    spvContextDestroy(context);
    return ok;
}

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
    if (!validate(shader, err) || !spirv_specialize(shader, source->defines, err) ||
        !validate(shader, err))
        return FAIL_IN(err, "%s", source->path);
    spirv_take_lines(shader);
    return true;
}
