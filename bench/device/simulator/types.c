/* SPIR-V's types, as lists of scalars. */
#include "device/simulator/decoder.h"

const Type *type_part(const Decoder *d, const Type *type, uint32_t index) {
    return type->members ? type_at(d, type->members[index]) : type->element;
}

uint64_t type_scalars_before(const Decoder *d, const Type *type, uint32_t index) {
    uint64_t sum = type->members ? 0 : index * type->element->scalars;
    for (uint32_t i = 0; type->members && i < index; i++)
        sum += type_part(d, type, i)->scalars;
    return sum;
}

uint64_t type_shared_before(const Decoder *d, const Type *type, uint32_t index) {
    uint64_t sum = type->members ? 0 : index * type->element->shared_bytes;
    for (uint32_t i = 0; type->members && i < index; i++)
        sum += type_part(d, type, i)->shared_bytes;
    return sum;
}

uint32_t type_width_at(const Decoder *d, const Type *type, uint64_t scalar) {
    if (type->width)
        return type->width;
    if (!type->members)
        return type_width_at(d, type->element, scalar % type->element->scalars);
    uint32_t i = 0;
    while (scalar >= type_part(d, type, i)->scalars)
        scalar -= type_part(d, type, i++)->scalars;
    return type_width_at(d, type_part(d, type, i), scalar);
}

void type_declare(Decoder *d, const uint32_t *at) {
    Type *type = &d->ids[at[1]].type;
    d->ids[at[1]].at = at;
    type->kind = spirv_op(at);
    switch (type->kind) {
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
        return;
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->width = type->kind == SpvOpTypeBool ? 1 : at[2];
        type->scalars = 1;
        type->shared_bytes = MAX(type->width / 8, sizeof(uint32_t));
        return;
    case SpvOpTypePointer:
        type->element = type_at(d, at[3]);
        return;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        type->element = type_at(d, at[2]);
        type->width = type->element->width;
        type->length = at[3];
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        type->element = type_at(d, at[2]);
        type->length = type->kind == SpvOpTypeArray ? literal_at(d, at[3]) : 0;
        break;
    case SpvOpTypeStruct:
        type->members = at + 2;
        type->length = spirv_length(at) - 2;
        break;
    default:
        return; /* an image, say, which only an instruction that the simulator lacks can use */
    }
    type->scalars = MIN(type_scalars_before(d, type, type->length), UINT32_MAX);
    type->shared_bytes = MIN(type_shared_before(d, type, type->length), UINT32_MAX);
}
