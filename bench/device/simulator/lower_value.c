/* Lowers constants, and the instructions that only rearrange scalars. */
#include "device/simulator/decoder.h"

#include <string.h>

static Reg *append(Reg *to, Value value) {
    memcpy(to, value.regs, value.type->scalars * sizeof *to);
    return to + value.type->scalars;
}

static uint64_t scalars_before(const Decoder *d, const Type *type, const uint32_t *index,
                               const uint32_t *end) {
    uint64_t sum = 0;
    for (; index < end; type = type_part(d, type, *index++))
        sum += type_scalars_before(d, type, *index);
    return sum;
}

static void shuffle(Decoder *d, const uint32_t *at, Reg *out) {
    Value first = value_at(d, at[3]), second = value_at(d, at[4]);
    for (uint32_t i = 5; i < spirv_length(at); i++) {
        uint32_t index = at[i] == UINT32_MAX ? 0 : at[i], length = first.type->length;
        *out++ = index < length ? first.regs[index] : second.regs[index - length];
    }
}

static Reg is_index(Decoder *d, uint32_t id, uint32_t index) {
    Reg wanted = reg_at(d, id);
    return compute_as(d, 1, SpvOpIEqual, wanted, constant(d, width_of(d, wanted), index), 0);
}

static void insert_dynamic(Decoder *d, const uint32_t *at, Reg *out) {
    Value vector = value_at(d, at[3]);
    for (uint32_t i = 0; i < vector.type->length; i++)
        out[i] = choose(d, is_index(d, at[5], i), reg_at(d, at[4]), vector.regs[i]);
}

static void extract_dynamic(Decoder *d, const uint32_t *at, Reg *out) {
    Value vector = value_at(d, at[3]);
    *out = vector.regs[0];
    for (uint32_t i = 1; i < vector.type->length; i++)
        *out = choose(d, is_index(d, at[4], i), vector.regs[i], *out);
}

static void transpose(Value matrix, Reg *out) {
    uint32_t columns = matrix.type->length, rows = matrix.type->element->length;
    for (uint32_t i = 0; i < columns * rows; i++)
        out[i] = matrix.regs[i % columns * rows + i / columns];
}

bool lower_value(Decoder *d, const uint32_t *at) {
    const uint32_t *end = at + spirv_length(at);
    Reg *out;
    switch (spirv_op(at)) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        *define(d, at) = constant(d, 1, true);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        *define(d, at) = constant(d, type_at(d, at[1])->width, (uint64_t)end[-1] << 32 | at[3]);
        break;
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
    case SpvOpConstantNull:
    case SpvOpUndef:
        out = define(d, at);
        for (uint64_t i = 0; i < type_at(d, at[1])->scalars; i++)
            out[i] = constant(d, type_width_at(d, type_at(d, at[1]), i), 0);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        out = define(d, at);
        for (const uint32_t *part = at + 3; part < end; part++)
            out = append(out, value_at(d, *part));
        break;
    case SpvOpCompositeExtract: {
        Value whole = value_at(d, at[3]);
        d->ids[at[2]].value =
            (Value){type_at(d, at[1]), whole.regs + scalars_before(d, whole.type, at + 4, end)};
        break;
    }
    case SpvOpCompositeInsert:
        out = define(d, at);
        append(out, value_at(d, at[4]));
        append(out + scalars_before(d, type_at(d, at[1]), at + 5, end), value_at(d, at[3]));
        break;
    case SpvOpVectorShuffle:
        shuffle(d, at, define(d, at));
        break;
    case SpvOpVectorInsertDynamic:
        insert_dynamic(d, at, define(d, at));
        break;
    case SpvOpVectorExtractDynamic:
        extract_dynamic(d, at, define(d, at));
        break;
    case SpvOpTranspose:
        transpose(value_at(d, at[3]), define(d, at));
        break;
    default:
        return false;
    }
    return true;
}
