/* Lowers arithmetic, core and GLSL.std.450 alike, to scalar operations. */
#include "device/simulator/decoder.h"

#include <string.h>

typedef enum { PACK_HALF, PACK_SIGNED, PACK_UNSIGNED } Packing;

static const struct {
    uint32_t pack, unpack, width;
    Packing packing;
} PACKINGS[] = {
    {GLSL(PackHalf2x16), GLSL(UnpackHalf2x16), 16, PACK_HALF},
    {GLSL(PackSnorm2x16), GLSL(UnpackSnorm2x16), 16, PACK_SIGNED},
    {GLSL(PackUnorm2x16), GLSL(UnpackUnorm2x16), 16, PACK_UNSIGNED},
    {GLSL(PackSnorm4x8), GLSL(UnpackSnorm4x8), 8, PACK_SIGNED},
    {GLSL(PackUnorm4x8), GLSL(UnpackUnorm4x8), 8, PACK_UNSIGNED},
};

/* A scalar operand goes with every component of the others. */
static Reg component(const Decoder *d, uint32_t id, uint64_t index) {
    Value value = value_at(d, id);
    return value.regs[value.type->scalars > 1 ? index : 0];
}

static void each_component(Decoder *d, const uint32_t *at, const Scalar *scalar,
                           const uint32_t *in) {
    const Type *type = type_at(d, at[1]);
    Reg *out = define(d, at);
    for (uint64_t i = 0; i < type->scalars; i++) {
        Reg operands[3] = {0};
        for (uint32_t k = 0; k < scalar->operands; k++)
            operands[k] = component(d, in[k], i);
        out[i] = compute_as(d, type_width_at(d, type, i), scalar->code, operands[0], operands[1],
                            operands[2]);
    }
}

/* Cuts the same bits into `count` scalars of another width, the lowest first. */
static void recut(Decoder *d, const Reg *in, Reg *out, uint32_t count, uint32_t width) {
    uint32_t from = width_of(d, *in);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bit = i * width;
        const Reg *first = in + bit / from;
        out[i] = from == width ? *first
                               : compute_as(d, width, SpvOpShiftRightLogical, *first,
                                            constant(d, 32, bit % from), 0);
        for (uint32_t k = 1; k * from < width; k++) {
            Reg part = compute_as(d, width, SpvOpUConvert, first[k], 0, 0);
            part = compute(d, SpvOpShiftLeftLogical, part, constant(d, 32, (uint64_t)k * from));
            out[i] = compute(d, SpvOpBitwiseOr, out[i], part);
        }
    }
}

static Reg full_scale(Decoder *d, Packing packing, uint32_t width) {
    return constant_real(d, 32, (double)low_bits(width - (packing == PACK_SIGNED)));
}

static Reg clamp_to_unit(Decoder *d, Packing packing, Reg real) {
    return compute_as(d, 32, GLSL(FClamp), real,
                      constant_real(d, 32, packing == PACK_SIGNED ? -1 : 0),
                      constant_real(d, 32, 1));
}

static Reg pack(Decoder *d, Packing packing, uint32_t width, Reg real) {
    if (packing == PACK_HALF)
        return compute_as(d, width, SpvOpFConvert, real, 0, 0);
    Reg scaled =
        compute(d, SpvOpFMul, clamp_to_unit(d, packing, real), full_scale(d, packing, width));
    return compute_as(d, width, packing == PACK_SIGNED ? SpvOpConvertFToS : SpvOpConvertFToU,
                      compute(d, GLSL(RoundEven), scaled, 0), 0, 0);
}

static Reg unpack(Decoder *d, Packing packing, uint32_t width, Reg bits) {
    if (packing == PACK_HALF)
        return compute_as(d, 32, SpvOpFConvert, bits, 0, 0);
    Reg real =
        compute_as(d, 32, packing == PACK_SIGNED ? SpvOpConvertSToF : SpvOpConvertUToF, bits, 0, 0);
    return clamp_to_unit(d, packing, compute(d, SpvOpFDiv, real, full_scale(d, packing, width)));
}

static bool lower_packing(Decoder *d, const uint32_t *at, uint32_t code, const uint32_t *in) {
    for (size_t i = 0; i < COUNT_OF(PACKINGS); i++) {
        uint32_t width = PACKINGS[i].width, count = 32 / width;
        Reg parts[4] = {0};
        if (code == PACKINGS[i].pack) {
            for (uint32_t k = 0; k < count; k++)
                parts[k] = pack(d, PACKINGS[i].packing, width, component(d, in[0], k));
            recut(d, parts, define(d, at), 1, 32);
            return true;
        }
        if (code == PACKINGS[i].unpack) {
            Reg *out = define(d, at);
            recut(d, value_at(d, in[0]).regs, parts, count, width);
            for (uint32_t k = 0; k < count; k++)
                out[k] = unpack(d, PACKINGS[i].packing, width, parts[k]);
            return true;
        }
    }
    return false;
}

static void split_component(Decoder *d, uint32_t code, Reg a, Reg b, Reg *first, Reg *second) {
    uint32_t width = width_of(d, a);
    if (code == SpvOpIAddCarry) {
        *first = compute(d, SpvOpIAdd, a, b);
        *second = compute(d, SpvOpULessThan, *first, a);
    } else if (code == SpvOpISubBorrow) {
        *first = compute(d, SpvOpISub, a, b);
        *second = compute(d, SpvOpULessThan, a, b);
    } else if (code == SpvOpUMulExtended || code == SpvOpSMulExtended) {
        *first = compute(d, SpvOpIMul, a, b);
        *second =
            compute(d, code == SpvOpUMulExtended ? SCALAR_UNSIGNED_HIGH : SCALAR_SIGNED_HIGH, a, b);
    } else if (code == GLSL(Modf) || code == GLSL(ModfStruct)) {
        *second = compute(d, GLSL(Trunc), a, 0);
        *first = compute(d, SpvOpFSub, a, *second);
    } else {
        *first = compute_as(d, width, SCALAR_MANTISSA, a, 0, 0);
        *second = compute_as(d, 32, SCALAR_EXPONENT, a, 0, 0);
    }
}

/* An operation with two results. The second follows the first, or goes through a pointer. */
static void split(Decoder *d, const uint32_t *at, uint32_t code, const uint32_t *in) {
    const Type *type = value_at(d, in[0]).type;
    bool by_pointer = code == GLSL(Modf) || code == GLSL(Frexp);
    Reg *first = define(d, at), *second = by_pointer ? room_for(d, type) : first + type->scalars;
    for (uint64_t i = 0; i < type->scalars; i++)
        split_component(d, code, component(d, in[0], i),
                        code < SCALAR_GLSL ? component(d, in[1], i) : 0, first + i, second + i);
    if (by_pointer)
        place_store(d, place_at(d, in[1]), second);
}

static void insert_field(Decoder *d, const uint32_t *at, const uint32_t *in) {
    const Type *type = type_at(d, at[1]);
    Reg *out = define(d, at), offset = reg_at(d, in[2]);
    Reg field = compute_as(d, type->width, SCALAR_FIELD, offset, reg_at(d, in[3]), 0);
    for (uint64_t i = 0; i < type->scalars; i++) {
        Reg moved = compute(d, SpvOpShiftLeftLogical, component(d, in[1], i), offset);
        Reg rest =
            compute(d, SpvOpBitwiseAnd, component(d, in[0], i), compute(d, SpvOpNot, field, 0));
        out[i] = compute(d, SpvOpBitwiseOr, rest, compute(d, SpvOpBitwiseAnd, moved, field));
    }
}

static void fold(Decoder *d, const uint32_t *at, uint32_t code, Value vector) {
    Reg *out = define(d, at);
    *out = vector.regs[0];
    for (uint64_t i = 1; i < vector.type->scalars; i++)
        *out = compute(d, code, *out, vector.regs[i]);
}

bool lower_arithmetic(Decoder *d, const uint32_t *at) {
    uint32_t code = spirv_op(at);
    const uint32_t *in = at + 3;
    if (code == SpvOpExtInst) {
        const char *set = d->ids[at[3]].name;
        if (strcmp(set, "GLSL.std.450") != 0)
            return strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0;
        code = SCALAR_GLSL + at[4];
        in = at + 5;
    }
    switch (code) {
    case SpvOpBitcast:
    case GLSL(PackDouble2x32):
    case GLSL(UnpackDouble2x32):
        recut(d, value_at(d, in[0]).regs, define(d, at), (uint32_t)type_at(d, at[1])->scalars,
              type_at(d, at[1])->width);
        return true;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
    case GLSL(Modf):
    case GLSL(ModfStruct):
    case GLSL(Frexp):
    case GLSL(FrexpStruct):
        split(d, at, code, in);
        return true;
    case SpvOpBitFieldInsert:
        insert_field(d, at, in);
        return true;
    case SpvOpAny:
    case SpvOpAll:
        fold(d, at, code == SpvOpAny ? SpvOpLogicalOr : SpvOpLogicalAnd, value_at(d, in[0]));
        return true;
    default:
        if (!scalar_find(code))
            return lower_packing(d, at, code, in) || lower_geometry(d, at, code, in);
        each_component(d, at, scalar_find(code), in);
        return true;
    }
}
