#include "shader/translate.h"

#include "platform/file.h"
#include "shader/naga.h"
#include "shader/spirv.h"
#include "shader/wgsl.h"

#include <string.h>

/* GLSL's built-ins that WGSL lacks, in terms of those that it has. */
static const char PRELUDE[] =
    "#extension GL_KHR_shader_subgroup_ballot : enable\n"
    "uvec4 wgsl_below(uint lane) {\n"
    "    uvec4 bits = min(max(uvec4(lane), uvec4(0, 32, 64, 96)) - uvec4(0, 32, 64, 96), 32u);\n"
    "    return mix((uvec4(1) << (bits & 31u)) - 1u, uvec4(~0u), equal(bits, uvec4(32)));\n"
    "}\n"
    "uint wgsl_count(uvec4 lanes) {\n"
    "    uvec4 bits = uvec4(bitCount(lanes));\n"
    "    return bits.x + bits.y + bits.z + bits.w;\n"
    "}\n"
    "uint wgsl_first(uvec4 lanes) {\n"
    "    uvec4 at = uvec4(findLSB(lanes)) | uvec4(0, 32, 64, 96);\n"
    "    return min(min(at.x, at.y), min(at.z, at.w));\n"
    "}\n"
    "uint wgsl_last(uvec4 lanes) {\n"
    "    ivec4 at = findMSB(lanes) | ivec4(0, 32, 64, 96);\n"
    "    return uint(max(max(at.x, at.y), max(at.z, at.w)));\n"
    "}\n"
    "bool wgsl_has(uvec4 lanes, uint lane) {\n"
    "    return (lanes[lane / 32u] >> lane % 32u & 1u) != 0u;\n"
    "}\n"
    "#define WGSL_ALL wgsl_below(gl_SubgroupSize)\n"
    "#define WGSL_LANE gl_SubgroupInvocationID\n"
    "#define gl_SubgroupLtMask wgsl_below(WGSL_LANE)\n"
    "#define gl_SubgroupLeMask wgsl_below(WGSL_LANE + 1u)\n"
    "#define gl_SubgroupEqMask (gl_SubgroupLeMask ^ gl_SubgroupLtMask)\n"
    "#define gl_SubgroupGeMask (WGSL_ALL ^ gl_SubgroupLtMask)\n"
    "#define gl_SubgroupGtMask (WGSL_ALL ^ gl_SubgroupLeMask)\n"
    "#define subgroupBallotBitCount(m) wgsl_count((m) & WGSL_ALL)\n"
    "#define subgroupBallotExclusiveBitCount(m) wgsl_count((m) & gl_SubgroupLtMask)\n"
    "#define subgroupBallotInclusiveBitCount(m) wgsl_count((m) & gl_SubgroupLeMask)\n"
    "#define subgroupBallotFindLSB(m) wgsl_first(m)\n"
    "#define subgroupBallotFindMSB(m) wgsl_last((m) & WGSL_ALL)\n"
    "#define subgroupBallotBitExtract(m, lane) wgsl_has(m, lane)\n"
    "#define subgroupInverseBallot(m) wgsl_has(m, WGSL_LANE)\n"
    "#define subgroupElect() (subgroupBroadcastFirst(WGSL_LANE) == WGSL_LANE)\n"
    "#define WGSL_TESTS(B, U) \\\n"
    "    B wgsl_nan(U bits) { return greaterThan(bits << 1u, U(0xff000000u)); } \\\n"
    "    B wgsl_inf(U bits) { return equal(bits << 1u, U(0xff000000u)); }\n"
    "WGSL_TESTS(bvec2, uvec2) WGSL_TESTS(bvec3, uvec3) WGSL_TESTS(bvec4, uvec4)\n"
    "bool wgsl_nan(uint bits) { return bits << 1u > 0xff000000u; }\n"
    "bool wgsl_inf(uint bits) { return bits << 1u == 0xff000000u; }\n"
    "#define isnan(x) wgsl_nan(floatBitsToUint(x))\n"
    "#define isinf(x) wgsl_inf(floatBitsToUint(x))\n";

/* SPIRV-Cross writes a result that is used once where it is used. In one arm of a `?:`, a subgroup
 * operation would then run on some lanes only. So each gets a second use, a copy that is dead. */
static Shader with_subgroup_operations_pinned(Arena *arena, const Shader *shader) {
    Words words = {0};
    spirv_append(arena, &words, shader->words, SPIRV_HEADER_WORDS);
    SPIRV_EACH(at, shader->words, shader->bytes) {
        spirv_append(arena, &words, at, spirv_length(at));
        if (spirv_op(at) < SpvOpGroupNonUniformElect || spirv_op(at) > SpvOpGroupNonUniformQuadSwap)
            continue;
        const uint32_t copy[] = {4U << SpvWordCountShift | SpvOpCopyObject, at[1],
                                 words.items[SPIRV_BOUND_WORD]++, at[2]};
        spirv_append(arena, &words, copy, COUNT_OF(copy));
    }
    Shader pinned = {0};
    spirv_adopt(&pinned, words);
    return pinned;
}

static const char *decompile(Arena *arena, const Shader *shader, Error *err) {
    Shader pinned = with_subgroup_operations_pinned(arena, shader);
    spvc_context context;
    spvc_compiler cross;
    spvc_compiler_options options;
    const char *text = NULL;
    if (spirv_open(&pinned, SPVC_BACKEND_GLSL, &context, &cross, err)) {
        spvc_compiler_set_entry_point(cross, shader->entry, SpvExecutionModelGLCompute);
        spvc_compiler_create_compiler_options(cross, &options);
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 450);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, false);
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true);
        spvc_compiler_install_compiler_options(cross, options);
        if (spvc_compiler_compile(cross, &text) == SPVC_SUCCESS)
            text = arena_format(arena, "%s", text);
        else
            error_set(err, ERROR_UNSUPPORTED, "%s", spvc_context_get_last_error_string(context));
    }
    spvc_context_destroy(context);
    return text;
}

static size_t loops_to_unroll(const Shader *module) {
    size_t count = 0;
    SPIRV_EACH(at, module->words, module->bytes)
    count += spirv_op(at) == SpvOpLoopMerge && (at[3] & SpvLoopControlUnrollMask);
    return count;
}

/* WGSL cannot ask for unrolling, and an array that a loop indexes is not kept in registers. One
 * round leaves some nested loops as they are, and shaderc optimises nothing but GLSL. */
static bool optimize(Shader *module, const char *glsl, const char *name, Error *err) {
    if (!glsl_optimize(module, glsl, name, err))
        return false;
    module->entry = "main";
    for (size_t left; (left = loops_to_unroll(module));) {
        Shader next = {0};
        Error ignored;
        glsl = decompile(&next.arena, module, &ignored);
        bool gains =
            glsl && glsl_optimize(&next, glsl, name, &ignored) && loops_to_unroll(&next) < left;
        if (gains) {
            Words words = {0};
            spirv_append(&module->arena, &words, next.words, next.bytes / sizeof(uint32_t));
            spirv_adopt(module, words);
        }
        arena_free(&next.arena);
        if (!gains)
            break;
    }
    return true;
}

static uint32_t free_binding(const Shader *shader) {
    uint32_t next = 0;
    for (uint32_t i = 0; i < shader->binding_count; i++)
        if (shader->bindings[i].set == 0)
            next = MAX(next, shader->bindings[i].binding + 1);
    return next;
}

/* WGSL has one layout, and naga writes neither offsets nor strides. */
static bool same_layouts(const Shader *shader, const Shader *original, Error *err) {
    for (uint32_t i = 0; i < shader->binding_count; i++) {
        const ShaderBinding *binding = &shader->bindings[i];
        const ShaderBinding *before = shader_binding(original, binding->set, binding->binding);
        if (binding->layout != (before ? before->layout : original->push_layout))
            return FAIL(err, ERROR_UNSUPPORTED,
                        "WGSL lays out '%s' differently; use std430's offsets and strides",
                        before ? before->name : binding->name);
    }
    return true;
}

/* `module` holds the steps between. */
static bool translate(Shader *shader, Shader *module, const Shader *original,
                      const ShaderSource *source, Error *err) {
    Arena *arena = &module->arena;
    const char *glsl = original->language == LANGUAGE_GLSL ? glsl_standalone(arena, source, err)
                                                           : decompile(arena, original, err);
    if (!glsl ||
        !optimize(module, glsl_after_version(arena, glsl, PRELUDE), path_name(source->path), err) ||
        !spirv_specialize(module, NULL, err) || !translate_mend_spirv(module, original, err))
        return false;

    NagaCall call = {"spv", "wgsl", texts_split(arena, "--compact", ' '), module->words,
                     module->bytes};
    NagaAnswer answer;
    if (!naga_run(arena, &call, &answer, err))
        return false;
    if (!answer.output)
        return FAIL(err, ERROR_UNSUPPORTED, "naga says: %s", answer.cause);

    shader->push_binding = free_binding(original);
    WgslText wgsl = {
        .text = translate_mend_wgsl(arena, answer.output, original, shader->push_binding, err)};
    LIST_ADD(arena, wgsl.files,
             (WgslFile){arena_format(arena, "%s (as WGSL)", path_name(source->path)), 1});
    return wgsl.text &&
           wgsl_build(shader, &wgsl, &(ShaderSource){.checked = source->checked}, err) &&
           shader_reflect(shader, NULL, err) && same_layouts(shader, original, err);
}

bool shader_translate(Shader *shader, const Shader *original, const ShaderSource *source,
                      Error *err) {
    Shader module = {0};
    shader->language = original->language;
    bool ok = translate(shader, &module, original, source, err);
    arena_free(&module.arena);
    if (ok)
        return true;
    err->kind = ERROR_UNSUPPORTED;
    return FAIL_IN(err, "%s cannot become WGSL", source->path);
}
