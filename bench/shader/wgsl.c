/* WGSL through naga. */
#include "shader/wgsl.h"

#include "base/text.h"
#include "shader/naga.h"
#include "shader/spirv.h"

#include <string.h>

/* -g is for names and lines. naga checks no index unless asked to; a browser clamps them all. */
#define NAGA_OPTIONS "--spirv-version 1.3 --compact -g --index-bounds-check-policy"

static Texts entry_points(Arena *arena, const char *code) {
    Texts names = {0};
    bool compute = false;
    for (const WgslToken *token = wgsl_tokens(arena, code); *token->start; token++) {
        compute |= token_is(token, "@") && token_is(token + 1, "compute");
        if (compute && token_is(token, "fn")) {
            LIST_ADD(arena, names, token_text(arena, token + 1));
            compute = false;
        }
    }
    return names;
}

Texts shader_entry_points(Arena *arena, const ShaderSource *source) {
    WgslText wgsl;
    Error unused;
    return text_ends_with(source->path, ".wgsl") && wgsl_read(arena, source, &wgsl, &unused)
               ? entry_points(arena, wgsl_code(arena, wgsl.text))
               : (Texts){0};
}

static bool explain(const char *place, const char *cause, Error *err) {
    if (strstr(cause, "no definition in scope for identifier: `subgroupElect`"))
        return FAIL(err, ERROR_UNSUPPORTED,
                    "%s: naga lacks the built-in subgroupElect; subgroupExclusiveAdd(1u) == 0u "
                    "picks the same lane",
                    place);
    if (strstr(cause, "Missing value for pipeline-overridable constant") == cause)
        return FAIL(err, ERROR_FAILED, "%s: override %s has no default, and defines do not set it",
                    place, strrchr(cause, ' ') + 1);
    return FAIL(err, ERROR_FAILED, "%s: %s", place, cause);
}

/* Chrome wants subgroup operations in flow that is uniform for the workgroup, unless told not to.
 */
static const char *subgroup_directives(const Shader *shader, const char *code) {
    SPIRV_EACH(at, shader->words, shader->bytes)
    if (spirv_op(at) == SpvOpCapability && at[1] >= SpvCapabilityGroupNonUniform &&
        at[1] <= SpvCapabilityGroupNonUniformQuad)
        return strstr(code, "subgroup_uniformity")
                   ? "enable subgroups;\n"
                   : "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
    return "";
}

static bool build(Arena *arena, Shader *shader, const WgslText *wgsl, const ShaderSource *source,
                  Error *err) {
    const char *code = wgsl_code(arena, wgsl->text), *path = wgsl->files.items[0].path;
    Texts entries = entry_points(arena, code);
    /* A syntax error may be what hides the entry points, so with none naga speaks first. */
    const char *entry = entry_choose(entries, source->entry, err);
    if (!entry && entries.count)
        return FAIL_IN(err, "%s", path);
    NagaCall call = {"wgsl", "spv", texts_split(arena, NAGA_OPTIONS, ' '), code, strlen(code)};
    LIST_ADD(arena, call.options, source->checked ? "unchecked" : "restrict");
    if (entry) {
        LIST_ADD(arena, call.options, "--entry-point");
        LIST_ADD(arena, call.options, entry);
    }
    NagaAnswer answer;
    if (!naga_run(arena, &call, &answer, err))
        return false;
    if (!answer.output)
        return explain(wgsl_place(arena, wgsl, answer.line), answer.cause, err);
    if (!entry)
        return FAIL_IN(err, "%s", path);

    shader->words = answer.output;
    shader->bytes = answer.bytes;
    wgsl_share_zeroing(shader);
    spirv_take_lines(shader);
    for (ShaderLine *line = shader->lines; line < shader->lines + shader->line_count; line++) {
        size_t number = line->line;
        line->path = arena_format(&shader->arena, "%s", wgsl_file(wgsl, &number));
        line->line = (uint32_t)number;
    }
    shader->wgsl = source_tidy(
        &shader->arena, arena_format(arena, "%s%s", subgroup_directives(shader, code), wgsl->text));
    Uniformity uniformity = wgsl_uniformity(arena, code, false);
    if (uniformity.problem)
        shader->browser_objection = arena_format(
            &shader->arena, "%s: %s", wgsl_place(arena, wgsl, uniformity.line), uniformity.problem);
    return true;
}

bool wgsl_build(Shader *shader, const WgslText *wgsl, const ShaderSource *source, Error *err) {
    Arena arena = {0};
    bool ok = build(&arena, shader, wgsl, source, err);
    arena_free(&arena);
    return ok;
}

bool wgsl_compile(Shader *shader, const ShaderSource *source, Error *err) {
    Arena arena = {0};
    WgslText wgsl;
    bool ok = wgsl_read(&arena, source, &wgsl, err) &&
              wgsl_fix_overrides(&arena, &wgsl, source->defines, err) &&
              wgsl_build(shader, &wgsl, source, err);
    arena_free(&arena);
    return ok;
}
