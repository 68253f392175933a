/* Reads a module's declarations, and then has its entry point lowered. */
#include "device/simulator/decoder.h"

#include <stdlib.h>
#include <string.h>

static bool makes_coherent(uint32_t decoration) {
    return decoration == SpvDecorationCoherent || decoration == SpvDecorationVolatile;
}

static void decorate(Id *id, const uint32_t *at) {
    id->coherent |= makes_coherent(at[2]);
    if (at[2] == SpvDecorationDescriptorSet)
        id->set = at[3];
    if (at[2] == SpvDecorationBinding)
        id->binding = at[3];
    if (at[2] == SpvDecorationArrayStride)
        id->type.array_stride = at[3];
    if (at[2] == SpvDecorationBuiltIn) {
        id->is_built_in = true;
        id->built_in = (SpvBuiltIn)at[3];
    }
}

static void decorate_member(Decoder *d, Type *type, const uint32_t *at) {
    while (type->layouts.count <= at[2])
        LIST_ADD(&d->arena, type->layouts, (MemberLayout){0});
    MemberLayout *layout = &type->layouts.items[at[2]];
    if (at[3] == SpvDecorationOffset)
        layout->offset = at[4];
    if (at[3] == SpvDecorationMatrixStride)
        layout->matrix_stride = at[4];
    layout->coherent |= makes_coherent(at[3]);
    layout->row_major |= at[3] == SpvDecorationRowMajor;
}

/* Specialisation constants keep their defaults, so an operation on them folds like any other. */
static void specialise(Decoder *d, const uint32_t *at) {
    uint32_t length = spirv_length(at) - 1;
    uint32_t *plain = arena_allocate(&d->arena, length, sizeof *plain);
    plain[0] = length << SpvWordCountShift | at[3];
    memcpy(plain + 1, at + 1, 2 * sizeof *at);
    memcpy(plain + 3, at + 4, (length - 3) * sizeof *at);
    if (!lower_value(d, plain) && !lower_arithmetic(d, plain))
        decoder_lacks(d, plain);
}

static void declare(Decoder *d, const uint32_t *at) {
    SpvOp op = spirv_op(at);
    if (op == SpvOpName || op == SpvOpExtInstImport)
        d->ids[at[1]].name = (const char *)(at + 2);
    else if (op == SpvOpDecorate)
        decorate(&d->ids[at[1]], at);
    else if (op == SpvOpMemberDecorate)
        decorate_member(d, &d->ids[at[1]].type, at);
    else if (op == SpvOpDecorationGroup)
        decoder_lacks(d, at);
    else if (op >= SpvOpTypeVoid && op <= SpvOpTypeFunction)
        type_declare(d, at);
    else if (op == SpvOpVariable)
        d->ids[at[2]].at = at;
    else if (op == SpvOpSpecConstantOp)
        specialise(d, at);
    else
        lower_value(d, at);
}

static void decode(Decoder *d) {
    const Shader *shader = d->shader;
    uint32_t entry = 0;
    bool in_functions = false;
    new_register(d, REGISTER_CONSTANT, 32);
    if (d->code->lanes > CODE_MOST_LANES)
        decoder_refuse(d, "runs workgroups of at most %d invocations", CODE_MOST_LANES);
    SPIRV_EACH(at, shader->words, shader->bytes) {
        SpvOp op = spirv_op(at);
        d->site.word = (uint32_t)(at - shader->words);
        in_functions |= op == SpvOpFunction;
        if (op == SpvOpEntryPoint && at[1] == SpvExecutionModelGLCompute &&
            strcmp((const char *)(at + 3), shader->entry) == 0)
            entry = at[2];
        else if (op == SpvOpFunction || op == SpvOpLabel)
            d->ids[at[op == SpvOpLabel ? 1 : 2]].at = at;
        else if (!in_functions)
            declare(d, at);
    }
    note_widths(d);
    lower_entry(d, d->ids[entry].at);
    optimise(d);
}

static bool try_decode(Decoder *d) {
    if (setjmp(d->refused))
        return false;
    decode(d);
    return true;
}

Code *code_decode(const Shader *shader, uint32_t subgroup, Error *err) {
    Code *code = allocate(1, sizeof *code);
    code->shader = shader;
    code->lanes = shader->workgroup[0] * shader->workgroup[1] * shader->workgroup[2];
    code->subgroup = subgroup;
    Decoder d = {.shader = shader, .code = code, .err = err};
    d.ids = arena_allocate_data(&d.arena, shader->words[SPIRV_BOUND_WORD], sizeof *d.ids, err);
    if (!d.ids || !try_decode(&d))
        code_destroy(&code);
    arena_free(&d.arena);
    return code;
}

void code_destroy(Code **code) {
    if (*code)
        arena_free(&(*code)->arena);
    free(*code);
    *code = NULL;
}
