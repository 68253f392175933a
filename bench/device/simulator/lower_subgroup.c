/* Lowers subgroup operations to three: a ballot, a shuffle and a scan. */
#include "device/simulator/decoder.h"

#include <math.h>

typedef enum {
    ZERO,
    ONE,
    ONES,
    MOST_SIGNED,
    LEAST_SIGNED,
    REAL_ONE,
    MOST_REAL,
    LEAST_REAL
} Identity;

/* In the order of their opcodes, from OpGroupNonUniformIAdd. */
static const struct {
    uint32_t code;
    Identity identity;
} ARITHMETIC[] = {
    {SpvOpIAdd, ZERO},         {SpvOpFAdd, ZERO},
    {SpvOpIMul, ONE},          {SpvOpFMul, REAL_ONE},
    {GLSL(SMin), MOST_SIGNED}, {GLSL(UMin), ONES},
    {GLSL(FMin), MOST_REAL},   {GLSL(SMax), LEAST_SIGNED},
    {GLSL(UMax), ZERO},        {GLSL(FMax), LEAST_REAL},
    {SpvOpBitwiseAnd, ONES},   {SpvOpBitwiseOr, ZERO},
    {SpvOpBitwiseXor, ZERO},   {SpvOpLogicalAnd, ONE},
    {SpvOpLogicalOr, ZERO},    {SpvOpLogicalNotEqual, ZERO},
};

static Reg identity_of(Decoder *d, Identity identity, uint32_t width) {
    const uint64_t whole[] = {0, 1, UINT64_MAX, low_bits(width - 1), ~low_bits(width - 1)};
    const double real[] = {1, INFINITY, -INFINITY};
    return identity < REAL_ONE ? constant(d, width, whole[identity])
                               : constant_real(d, width, real[identity - REAL_ONE]);
}

static Reg word(Decoder *d, uint64_t value) {
    return constant(d, 32, value);
}

static Op scan_op(const Decoder *d, uint32_t code, Reg value) {
    return (Op){.kind = OP_SCAN,
                .scalar = scalar_find(code),
                .a = value,
                .widths = {width_of(d, value), width_of(d, value)},
                .length = d->code->subgroup,
                .scan = SpvGroupOperationReduce};
}

static Reg reduce(Decoder *d, uint32_t code, Reg value) {
    return emit(d, scan_op(d, code, value));
}

static void lower_scan(Decoder *d, const uint32_t *at, Reg *out) {
    size_t index = spirv_op(at) - SpvOpGroupNonUniformIAdd;
    Value value = value_at(d, at[5]);
    for (uint64_t i = 0; i < value.type->scalars; i++) {
        Op op = scan_op(d, ARITHMETIC[index].code, value.regs[i]);
        op.b = identity_of(d, ARITHMETIC[index].identity, value.type->width);
        if (at[4] == SpvGroupOperationClusteredReduce)
            op.length = MAX(MIN(literal_at(d, at[6]), op.length), 1);
        else
            op.scan = (SpvGroupOperation)at[4];
        out[i] = emit(d, op);
    }
}

static Reg source_lane(Decoder *d, const uint32_t *at) {
    Reg lane = subgroup_lane(d), given = reg_at(d, at[5]);
    switch (spirv_op(at)) {
    case SpvOpGroupNonUniformShuffleXor:
        return compute(d, SpvOpBitwiseXor, lane, given);
    case SpvOpGroupNonUniformShuffleUp:
        return compute(d, SpvOpISub, lane, given);
    case SpvOpGroupNonUniformShuffleDown:
        return compute(d, SpvOpIAdd, lane, given);
    case SpvOpGroupNonUniformQuadBroadcast:
        return compute(d, SpvOpIAdd, compute(d, SpvOpBitwiseAnd, lane, word(d, ~3U)), given);
    case SpvOpGroupNonUniformQuadSwap:
        return compute(d, SpvOpBitwiseXor, lane, word(d, literal_at(d, at[5]) + 1));
    default:
        return given;
    }
}

static void lower_shuffle(Decoder *d, const uint32_t *at, Reg *out) {
    Value value = value_at(d, at[4]);
    Op op = {.kind = OP_SHUFFLE, .b = source_lane(d, at), .widths = {32, value.type->width}};
    for (uint64_t i = 0; i < value.type->scalars; i++) {
        op.a = value.regs[i];
        out[i] = emit(d, op);
    }
}

static Reg all_equal(Decoder *d, Value value) {
    const Type *scalar = value.type->element ? value.type->element : value.type;
    uint32_t equal = scalar->kind == SpvOpTypeFloat ? SpvOpFOrdEqual : SpvOpIEqual;
    Reg all = constant(d, 1, true);
    for (uint64_t i = 0; i < value.type->scalars; i++) {
        Reg own = value.regs[i];
        all = compute(d, SpvOpLogicalAnd, all,
                      compute_as(d, 1, equal, own, reduce(d, SCALAR_FIRST, own), 0));
    }
    return reduce(d, SpvOpLogicalAnd, all);
}

/* The words of a ballot that hold a lane. */
static uint32_t words_in_use(const Decoder *d) {
    return (uint32_t)divide_up(d->code->subgroup, 32);
}

/* Word `index` of a ballot, with only the bits of lanes below `end`. */
static Reg bits_below(Decoder *d, const Reg *ballot, uint32_t index, Reg end) {
    Reg count = compute(d, GLSL(SMax), compute(d, SpvOpISub, end, word(d, 32ULL * index)), 0);
    return compute(d, SpvOpBitwiseAnd, ballot[index], compute(d, SCALAR_FIELD, 0, count));
}

static Reg count_bits(Decoder *d, const Reg *ballot, SpvGroupOperation operation) {
    Reg end = word(d, d->code->subgroup), sum = 0;
    if (operation != SpvGroupOperationReduce)
        end = compute(d, SpvOpIAdd, subgroup_lane(d),
                      word(d, operation == SpvGroupOperationInclusiveScan));
    for (uint32_t i = 0; i < words_in_use(d); i++)
        sum =
            compute(d, SpvOpIAdd, sum, compute(d, SpvOpBitCount, bits_below(d, ballot, i, end), 0));
    return sum;
}

/* A word without a bit finds -1, which is the most unsigned and the least signed. */
static Reg find_bit(Decoder *d, const Reg *ballot, bool lowest) {
    Reg best = word(d, UINT32_MAX);
    for (uint32_t i = 0; i < words_in_use(d); i++) {
        Reg bits = bits_below(d, ballot, i, word(d, d->code->subgroup));
        Reg found = compute(d, lowest ? GLSL(FindILsb) : GLSL(FindUMsb), bits, 0);
        best = compute(d, lowest ? GLSL(UMin) : GLSL(SMax), best,
                       compute(d, SpvOpBitwiseOr, found, word(d, 32ULL * i)));
    }
    return best;
}

static Reg extract_bit(Decoder *d, const Reg *ballot, Reg lane) {
    Reg bits = ballot[0];
    for (uint32_t i = 1; i < words_in_use(d); i++)
        bits = choose(d, compute_as(d, 1, SpvOpULessThan, lane, word(d, 32ULL * i), 0), bits,
                      ballot[i]);
    return compute_as(d, 1, SpvOpShiftRightLogical, bits, lane, 0);
}

bool lower_subgroup(Decoder *d, const uint32_t *at) {
    SpvOp op = spirv_op(at);
    if (op < SpvOpGroupNonUniformElect || op > SpvOpGroupNonUniformQuadSwap)
        return false;
    if (!d->code->subgroup_site.word)
        d->code->subgroup_site = d->site;
    Reg *out = define(d, at);
    switch (op) {
    case SpvOpGroupNonUniformElect:
        *out = compute_as(d, 1, SpvOpIEqual, subgroup_lane(d),
                          reduce(d, SCALAR_FIRST, subgroup_lane(d)), 0);
        break;
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
        *out = reduce(d, op == SpvOpGroupNonUniformAll ? SpvOpLogicalAnd : SpvOpLogicalOr,
                      reg_at(d, at[4]));
        break;
    case SpvOpGroupNonUniformAllEqual:
        *out = all_equal(d, value_at(d, at[4]));
        break;
    case SpvOpGroupNonUniformBroadcastFirst:
        for (uint64_t i = 0; i < type_at(d, at[1])->scalars; i++)
            out[i] = reduce(d, SCALAR_FIRST, value_at(d, at[4]).regs[i]);
        break;
    case SpvOpGroupNonUniformBallot:
        for (uint32_t i = 0; i < words_in_use(d); i++)
            out[i] = emit(
                d, (Op){.kind = OP_BALLOT, .a = reg_at(d, at[4]), .widths = {1, 32}, .offset = i});
        break;
    case SpvOpGroupNonUniformInverseBallot:
        *out = extract_bit(d, value_at(d, at[4]).regs, subgroup_lane(d));
        break;
    case SpvOpGroupNonUniformBallotBitExtract:
        *out = extract_bit(d, value_at(d, at[4]).regs, reg_at(d, at[5]));
        break;
    case SpvOpGroupNonUniformBallotBitCount:
        *out = count_bits(d, value_at(d, at[5]).regs, (SpvGroupOperation)at[4]);
        break;
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB:
        *out = find_bit(d, value_at(d, at[4]).regs, op == SpvOpGroupNonUniformBallotFindLSB);
        break;
    default:
        if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor)
            lower_scan(d, at, out);
        else
            lower_shuffle(d, at, out);
    }
    return true;
}
