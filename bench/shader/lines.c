/* Source lines are kept beside a module, so that neither drivers nor hashes see a path. */
#include "shader/spirv.h"

#include <string.h>

void spirv_take_lines(Shader *shader) {
    Arena arena = {0};
    const char **paths = arena_allocate(&arena, shader->words[SPIRV_BOUND_WORD], sizeof *paths);
    size_t count = SPIRV_HEADER_WORDS, marks = 0;
    bool keeps_strings = false;
    SPIRV_EACH(at, shader->words, shader->bytes) {
        marks += spirv_op(at) == SpvOpLine || spirv_op(at) == SpvOpNoLine ||
                 spirv_op(at) == SpvOpFunctionEnd;
        /* Non-semantic instructions may refer to them. */
        keeps_strings |= spirv_op(at) == SpvOpExtInstImport &&
                         strstr((const char *)(at + 2), "NonSemantic.") != NULL;
    }
    uint32_t *kept = memcpy(arena_allocate(&shader->arena, shader->bytes, 1), shader->words,
                            count * sizeof *kept);
    shader->lines = arena_allocate(&shader->arena, marks, sizeof *shader->lines);
    SPIRV_EACH(at, shader->words, shader->bytes) {
        SpvOp op = spirv_op(at);
        if (op == SpvOpString)
            paths[at[1]] = arena_format(&shader->arena, "%s", (const char *)(at + 2));
        else if (op == SpvOpLine)
            shader->lines[shader->line_count++] =
                (ShaderLine){(uint32_t)count, at[2], paths[at[1]]};
        else if (op == SpvOpNoLine || op == SpvOpFunctionEnd)
            shader->lines[shader->line_count++] = (ShaderLine){.word = (uint32_t)count};
        if (op == SpvOpSource || op == SpvOpSourceContinued || op == SpvOpModuleProcessed ||
            op == SpvOpLine || op == SpvOpNoLine || (op == SpvOpString && !keeps_strings))
            continue;
        memcpy(kept + count, at, spirv_length(at) * sizeof *at);
        count += spirv_length(at);
    }
    shader->words = kept;
    shader->bytes = count * sizeof *kept;
    arena_free(&arena);
}

const ShaderLine *shader_line(const Shader *shader, size_t word) {
    size_t after = shader->line_count;
    while (after && shader->lines[after - 1].word > word)
        after--;
    return after && shader->lines[after - 1].line ? &shader->lines[after - 1] : NULL;
}
