/* Freezes specialization constants into a module, and folds what is computed from them, so that
 * array lengths and the workgroup size can be read and no device needs to be told anything. */
#include "base/json.h"
#include "shader/frontend.h"
#include "shader/spirv.h"

#include <math.h>
#include <string.h>

typedef struct {
    const uint32_t *declaration; /* of a type, or of a constant as it ends up */
    const char *name, *number;   /* `number` is its SpecId */
    const json_t *define;
} Id;

typedef struct {
    Arena *arena;
    Id *ids;
    uint32_t bound;
} Module;

static bool is_plain_constant(const uint32_t *at) {
    return at && spirv_op(at) >= SpvOpConstantTrue && spirv_op(at) <= SpvOpConstantNull;
}

static bool is_one_word(const Module *module, uint32_t type) {
    const uint32_t *at = module->ids[type].declaration;
    return at && (spirv_op(at) == SpvOpTypeBool || (spirv_op(at) == SpvOpTypeInt && at[2] == 32));
}

/* False unless `id` is a plain boolean or 32-bit integer. */
static bool word_of(const Module *module, uint32_t id, uint32_t *word) {
    const uint32_t *at = id < module->bound ? module->ids[id].declaration : NULL;
    if (!is_plain_constant(at) || !is_one_word(module, at[1]))
        return false;
    *word = spirv_op(at) == SpvOpConstant ? at[3] : spirv_op(at) == SpvOpConstantTrue;
    return true;
}

static const uint32_t *make_constant(const Module *module, const uint32_t *old, uint64_t bits) {
    const uint32_t *type = module->ids[old[1]].declaration;
    bool is_bool = spirv_op(type) == SpvOpTypeBool;
    uint32_t length = is_bool ? 3 : type[2] == 64 ? 5 : 4;
    uint32_t op = !is_bool ? SpvOpConstant : bits ? SpvOpConstantTrue : SpvOpConstantFalse;
    uint32_t words[] = {length << SpvWordCountShift | op, old[1], old[2], (uint32_t)bits,
                        (uint32_t)(bits >> 32)};
    return memcpy(arena_allocate(module->arena, 1, sizeof words), words, sizeof words);
}

static const uint32_t *with_op(const Module *module, const uint32_t *at, SpvOp op) {
    size_t bytes = spirv_length(at) * sizeof *at;
    uint32_t *copy = memcpy(arena_allocate(module->arena, bytes, 1), at, bytes);
    *copy = spirv_length(at) << SpvWordCountShift | (uint32_t)op;
    return copy;
}

static bool bits_for(const uint32_t *type, const json_t *define, uint64_t *bits) {
    double value;
    if (!define_number(define, &value))
        return false;
    if (spirv_op(type) == SpvOpTypeBool) {
        *bits = value != 0;
        return true;
    }
    if (spirv_op(type) == SpvOpTypeFloat) {
        float single = (float)value;
        memcpy(bits, type[2] == 64 ? (void *)&value : &single, type[2] == 64 ? 8 : 4);
        return type[2] >= 32;
    }
    double end = ldexp(1, (int)(type[2] - type[3]));
    if (value != trunc(value) || value >= end || value < (type[3] ? -end : 0))
        return false;
    *bits = json_is_integer(define) ? (uint64_t)json_integer_value(define)
            : value < 0             ? (uint64_t)(int64_t)value
                                    : (uint64_t)value;
    return true;
}

/* False for an operation that is left to the driver. */
static bool compute(SpvOp op, const uint32_t *operands, uint32_t *result) {
    uint32_t a = operands[0], b = operands[1];
    int64_t x = (int32_t)a, y = (int32_t)b;
    const struct {
        SpvOp op;
        int64_t value;
    } results[] = {
        {SpvOpIAdd, a + b},
        {SpvOpISub, a - b},
        {SpvOpIMul, x * y},
        {SpvOpUDiv, b ? a / b : 0},
        {SpvOpSDiv, y ? x / y : 0},
        {SpvOpUMod, b ? a % b : 0},
        {SpvOpSMod, y ? (x % y + y) % y : 0},
        {SpvOpShiftLeftLogical, a << b % 32},
        {SpvOpShiftRightLogical, a >> b % 32},
        {SpvOpShiftRightArithmetic, x >> b % 32},
        {SpvOpBitwiseAnd, a & b},
        {SpvOpBitwiseOr, a | b},
        {SpvOpBitwiseXor, a ^ b},
        {SpvOpNot, ~a},
        {SpvOpSNegate, -x},
        {SpvOpLogicalAnd, a && b},
        {SpvOpLogicalOr, a || b},
        {SpvOpLogicalNot, !a},
        {SpvOpSelect, a ? b : operands[2]},
        {SpvOpIEqual, a == b},
        {SpvOpINotEqual, a != b},
        {SpvOpULessThan, a < b},
        {SpvOpSLessThan, x < y},
        {SpvOpULessThanEqual, a <= b},
        {SpvOpSLessThanEqual, x <= y},
        {SpvOpUGreaterThan, a > b},
        {SpvOpSGreaterThan, x > y},
        {SpvOpUGreaterThanEqual, a >= b},
        {SpvOpSGreaterThanEqual, x >= y},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i].op == op) {
            *result = (uint32_t)results[i].value;
            return true;
        }
    return false;
}

static const uint32_t *fold(const Module *module, const uint32_t *at) {
    uint32_t operands[3] = {0}, result, count = spirv_length(at) - 4;
    if (!is_one_word(module, at[1]) || count > COUNT_OF(operands))
        return at;
    if (at[3] == SpvOpCompositeExtract) {
        const uint32_t *whole = count == 2 ? module->ids[at[4]].declaration : NULL;
        bool known = whole && spirv_op(whole) == SpvOpConstantComposite &&
                     at[5] < spirv_length(whole) - 3 && word_of(module, whole[3 + at[5]], &result);
        return known ? make_constant(module, at, result) : at;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!word_of(module, at[4 + i], &operands[i]))
            return at;
    return compute((SpvOp)at[3], operands, &result) ? make_constant(module, at, result) : at;
}

/* A constant as it ends up; NULL where its define does not fit its type. */
static const uint32_t *freeze(const Module *module, const uint32_t *at) {
    SpvOp op = spirv_op(at);
    const json_t *define = module->ids[at[2]].define;
    uint64_t bits = 0;
    if (op == SpvOpSpecConstantOp)
        return fold(module, at);
    if (define)
        return bits_for(module->ids[at[1]].declaration, define, &bits)
                   ? make_constant(module, at, bits)
                   : NULL;
    for (uint32_t i = 3; op == SpvOpSpecConstantComposite && i < spirv_length(at); i++)
        if (!is_plain_constant(module->ids[at[i]].declaration))
            return at;
    return with_op(module, at,
                   op == SpvOpSpecConstantComposite
                       ? SpvOpConstantComposite
                       : (SpvOp)(op - SpvOpSpecConstantTrue + SpvOpConstantTrue));
}

/* A name stands for its number, which the workgroup size may share. */
static bool assign(const Module *module, const char *key, const json_t *define, Error *err) {
    const char *number = key;
    for (const Id *id = module->ids; id < module->ids + module->bound; id++)
        if (id->number && id->name && strcmp(key, id->name) == 0)
            number = id->number;
    for (Id *id = module->ids; id < module->ids + module->bound; id++) {
        if (!id->number || strcmp(id->number, number) != 0)
            continue;
        if (id->define && !json_equal(id->define, define))
            return FAIL(err, ERROR_FAILED, "defines give constant %s two values", number);
        id->define = define;
    }
    return true;
}

static bool is_spec_id(const uint32_t *at) {
    return spirv_op(at) == SpvOpDecorate && at[2] == SpvDecorationSpecId;
}

static bool is_spec_constant(const uint32_t *at) {
    return spirv_op(at) >= SpvOpSpecConstantTrue && spirv_op(at) <= SpvOpSpecConstantOp;
}

static void write_frozen(const Module *module, Shader *shader) {
    Words out = {0};
    spirv_append(module->arena, &out, shader->words, SPIRV_HEADER_WORDS);
    SPIRV_EACH(at, shader->words, shader->bytes) {
        /* Sizes by id would need a feature of the device. */
        uint32_t size[6] = {COUNT_OF(size) << SpvWordCountShift | SpvOpExecutionMode, 0,
                            SpvExecutionModeLocalSize};
        const uint32_t *kept = is_spec_constant(at) ? module->ids[at[2]].declaration : at;
        if (spirv_op(at) == SpvOpExecutionModeId && at[2] == SpvExecutionModeLocalSizeId &&
            word_of(module, at[3], size + 3) && word_of(module, at[4], size + 4) &&
            word_of(module, at[5], size + 5)) {
            size[1] = at[1];
            kept = size;
        }
        if (!is_spec_id(at))
            spirv_append(module->arena, &out, kept, spirv_length(kept));
    }
    spirv_adopt(shader, out);
}

bool spirv_specialize(Shader *shader, const json_t *defines, Error *err) {
    Module module = {&shader->arena, NULL, shader->words[SPIRV_BOUND_WORD]};
    Id *ids = module.ids = arena_allocate(module.arena, module.bound, sizeof *ids);
    SPIRV_EACH(at, shader->words, shader->bytes) {
        if (spirv_op(at) == SpvOpName)
            ids[at[1]].name = (const char *)(at + 2);
        else if (is_spec_id(at))
            ids[at[1]].number = arena_format(module.arena, "%u", at[3]);
        else if (spirv_op(at) >= SpvOpTypeBool && spirv_op(at) <= SpvOpTypeFloat)
            ids[at[1]].declaration = at;
    }
    const char *key;
    json_t *define;
    json_object_foreach((json_t *)defines, key, define)
        if (!assign(&module, key, define, err))
            return false;
    SPIRV_EACH(at, shader->words, shader->bytes) {
        if (!is_plain_constant(at) && !is_spec_constant(at))
            continue;
        Id *id = &ids[at[2]];
        if (!(id->declaration = is_spec_constant(at) ? freeze(&module, at) : at))
            return FAIL(err, ERROR_FAILED, "the type of specialization constant %s cannot hold %s",
                        id->name ? id->name : id->number,
                        json_scalar_text(module.arena, id->define));
    }
    write_frozen(&module, shader);
    return true;
}
