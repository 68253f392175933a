/* Lowers atomics, fences and barriers. An atomic's own ordering becomes fences around it. */
#include "device/simulator/decoder.h"

static const struct {
    SpvOp atomic;
    uint32_t code;
} UPDATES[] = {
    {SpvOpAtomicExchange, SCALAR_SECOND}, {SpvOpAtomicIIncrement, SpvOpIAdd},
    {SpvOpAtomicIDecrement, SpvOpISub},   {SpvOpAtomicIAdd, SpvOpIAdd},
    {SpvOpAtomicISub, SpvOpISub},         {SpvOpAtomicSMin, GLSL(SMin)},
    {SpvOpAtomicUMin, GLSL(UMin)},        {SpvOpAtomicSMax, GLSL(SMax)},
    {SpvOpAtomicUMax, GLSL(UMax)},        {SpvOpAtomicAnd, SpvOpBitwiseAnd},
    {SpvOpAtomicOr, SpvOpBitwiseOr},      {SpvOpAtomicXor, SpvOpBitwiseXor},
    {SpvOpAtomicStore, SCALAR_SECOND},
};

static uint32_t read_fence(const Decoder *d, uint32_t scope_id, uint32_t semantics_id) {
    const uint32_t BOTH =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
    uint32_t scope = literal_at(d, scope_id), semantics = literal_at(d, semantics_id);
    return (semantics & (BOTH | SpvMemorySemanticsReleaseMask) ? FENCE_RELEASE : 0) |
           (semantics & (BOTH | SpvMemorySemanticsAcquireMask) ? FENCE_ACQUIRE : 0) |
           (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? FENCE_SHARED : 0) |
           (semantics & SpvMemorySemanticsUniformMemoryMask ? FENCE_BUFFERS : 0) |
           (scope <= SpvScopeDevice || scope == SpvScopeQueueFamily ? FENCE_DEVICE : 0);
}

static void emit_fence(Decoder *d, uint32_t fence) {
    if (fence & (FENCE_RELEASE | FENCE_ACQUIRE) && fence & (FENCE_SHARED | FENCE_BUFFERS))
        emit(d, (Op){.kind = OP_FENCE, .fence = fence});
}

static void lower_atomic(Decoder *d, const uint32_t *at) {
    SpvOp atomic = spirv_op(at);
    const uint32_t *in = at + (atomic == SpvOpAtomicStore ? 1 : 3);
    Place place = place_at(d, in[0]);
    Op op = place_op(d, place, OP_ATOMIC);
    for (size_t i = 0; i < COUNT_OF(UPDATES); i++)
        if (UPDATES[i].atomic == atomic)
            op.scalar = scalar_find(UPDATES[i].code);
    if (atomic == SpvOpAtomicCompareExchange) {
        op.kind = OP_EXCHANGE_IF;
        op.b = reg_at(d, in[4]);
        op.c = reg_at(d, in[5]);
    } else if (atomic == SpvOpAtomicIIncrement || atomic == SpvOpAtomicIDecrement) {
        op.b = constant(d, op.widths.in, 1);
    } else if (op.scalar) {
        op.b = reg_at(d, in[3]);
    } else if (atomic != SpvOpAtomicLoad) {
        decoder_lacks(d, at);
    }
    /* A shader cannot wait by adding to a counter, say, unless it adds nothing. */
    const Register *operand = &d->registers.items[op.b];
    bool only_looks = operand->kind == REGISTER_CONSTANT && operand->value == 0;
    op.polls = atomic != SpvOpAtomicStore && (only_looks || atomic <= SpvOpAtomicCompareExchange);
    d->code->polls |= op.polls && d->code->regions.items[place.variable].kind == REGION_BUFFER;

    uint32_t fence = read_fence(d, in[1], in[2]);
    emit_fence(d, fence & ~(uint32_t)FENCE_ACQUIRE);
    Reg before = emit(d, op);
    emit_fence(d, fence & ~(uint32_t)FENCE_RELEASE);
    if (atomic != SpvOpAtomicStore)
        *define(d, at) = before;
}

bool lower_sync(Decoder *d, const uint32_t *at) {
    SpvOp op = spirv_op(at);
    if (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) {
        lower_atomic(d, at);
    } else if (op == SpvOpMemoryBarrier) {
        emit_fence(d, read_fence(d, at[1], at[2]));
    } else if (op == SpvOpControlBarrier) {
        uint32_t fence = read_fence(d, at[2], at[3]) | FENCE_IN_BARRIER;
        emit_fence(d, fence & ~(uint32_t)FENCE_ACQUIRE);
        emit(d, (Op){.kind = OP_BARRIER, .scope = (SpvScope)literal_at(d, at[1])});
        emit_fence(d, fence & ~(uint32_t)FENCE_RELEASE);
    } else {
        return false;
    }
    return true;
}
