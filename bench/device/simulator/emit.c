/* Makes registers and operations for the other parts of the decoder. */
#include "base/hash.h"
#include "device/simulator/decoder.h"

enum { MOST_SCALARS = 1 << 16 };

static void check_size(Decoder *d, size_t count) {
    if (count >= CODE_MOST_OPS)
        decoder_refuse(d, "takes at most %d scalar operations, with calls inlined", CODE_MOST_OPS);
}

Reg new_register(Decoder *d, RegisterKind kind, uint32_t width) {
    check_size(d, d->registers.count);
    LIST_ADD(&d->arena, d->registers, (Register){.kind = kind, .width = width});
    return (Reg)d->registers.count - 1;
}

Reg constant(Decoder *d, uint32_t width, uint64_t value) {
    value &= low_bits(width);
    Reg *known = &d->known_constants[random_at(value, width) % DECODER_KNOWN_CONSTANTS];
    if (width_of(d, *known) != width || d->registers.items[*known].value != value) {
        *known = new_register(d, REGISTER_CONSTANT, width);
        d->registers.items[*known].value = value;
    }
    return *known;
}

Reg constant_real(Decoder *d, uint32_t width, double value) {
    return constant(d, width, scalar_from_real(value, width));
}

Reg emit(Decoder *d, Op op) {
    check_size(d, d->ops.count);
    if (op.widths.out && !op.out)
        op.out = new_register(d, REGISTER_RESULT, op.widths.out);
    op.site = d->site;
    LIST_ADD(&d->arena, d->ops, op);
    return op.out;
}

void emit_copy(Decoder *d, Reg to, Reg from) {
    emit(d, (Op){.kind = OP_SCALAR,
                 .scalar = scalar_find(SpvOpCopyObject),
                 .out = to,
                 .a = from,
                 .widths = {width_of(d, to), width_of(d, to)}});
}

Reg compute_as(Decoder *d, uint32_t width, uint32_t code, Reg a, Reg b, Reg c) {
    Op op = {.kind = OP_SCALAR,
             .scalar = scalar_find(code),
             .a = a,
             .b = b,
             .c = c,
             .widths = {width_of(d, a), width}};
    const Register *all = d->registers.items;
    if (all[a].kind != REGISTER_CONSTANT || all[b].kind != REGISTER_CONSTANT ||
        all[c].kind != REGISTER_CONSTANT)
        return emit(d, op);
    const uint64_t operands[] = {all[a].value, all[b].value, all[c].value};
    return constant(d, width, scalar_value(op.scalar, op.widths, operands));
}

Reg compute(Decoder *d, uint32_t code, Reg a, Reg b) {
    return compute_as(d, width_of(d, a), code, a, b, 0);
}

Reg choose(Decoder *d, Reg condition, Reg yes, Reg no) {
    return compute_as(d, width_of(d, yes), SpvOpSelect, condition, yes, no);
}

Reg *room_for(Decoder *d, const Type *type) {
    if (type->scalars > MOST_SCALARS)
        decoder_refuse(d, "takes values of at most %d scalars", MOST_SCALARS);
    d->decoded += type->scalars;
    check_size(d, d->decoded / 16);
    return arena_allocate(&d->arena, type->scalars, sizeof(Reg));
}

Reg *define(Decoder *d, const uint32_t *at) {
    Reg *regs = room_for(d, type_at(d, at[1]));
    d->ids[at[2]].value = (Value){type_at(d, at[1]), regs};
    return regs;
}

Reg *new_variable(Decoder *d, const Type *type) {
    Reg *regs = room_for(d, type);
    for (uint64_t i = 0; i < type->scalars; i++)
        regs[i] = new_register(d, REGISTER_VARIABLE, type_width_at(d, type, i));
    return regs;
}
