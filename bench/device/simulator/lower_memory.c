/* Lowers variables, pointers, loads and stores. */
#include "device/simulator/decoder.h"

#include <string.h>

static const char *name_of(const Decoder *d, const Id *id) {
    const char *name = id->name;
    if (!name || !*name) /* a block without an instance name goes by its type's */
        name = d->ids[d->ids[id->at[1]].at[3]].name;
    return name && *name ? name : "unnamed";
}

static Place add_local(Decoder *d, const Type *type, Local local) {
    local.first = type->scalars ? *new_variable(d, type) : 0;
    local.count = (uint32_t)type->scalars;
    LIST_ADD(&d->code->arena, d->code->locals, local);
    return (Place){.type = type, .is_local = true, .variable = (uint32_t)d->code->locals.count - 1};
}

static Place add_region(Decoder *d, const Type *type, Region region) {
    LIST_ADD(&d->code->arena, d->code->regions, region);
    return (Place){.type = type, .variable = (uint32_t)d->code->regions.count - 1};
}

static void check_built_in(Decoder *d, SpvBuiltIn built_in) {
    bool of_subgroups =
        (built_in >= SpvBuiltInSubgroupSize && built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
        (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask);
    if (of_subgroups && !d->code->subgroup_site.word)
        d->code->subgroup_site = d->site;
    if (!of_subgroups &&
        (built_in < SpvBuiltInNumWorkgroups || built_in > SpvBuiltInLocalInvocationIndex))
        decoder_refuse(d, "lacks built-in %u", built_in);
}

Reg subgroup_lane(Decoder *d) {
    static const Type WORD = {.kind = SpvOpTypeInt, .width = 32, .scalars = 1};
    Local lane = {
        .name = "lane", .is_built_in = true, .built_in = SpvBuiltInSubgroupLocalInvocationId};
    if (!d->lane) {
        uint32_t index = add_local(d, &WORD, lane).variable;
        d->lane = d->code->locals.items[index].first;
    }
    return d->lane;
}

static Place declare_variable(Decoder *d, const Id *id) {
    const uint32_t *at = id->at;
    const Type *type = type_at(d, at[1])->element;
    const char *name = name_of(d, id);
    bool initialised = spirv_length(at) > 4;
    Local local = {.name = name, .is_built_in = id->is_built_in, .built_in = id->built_in};
    switch (at[3]) {
    case SpvStorageClassInput:
        check_built_in(d, id->built_in);
        return add_local(d, type, local);
    case SpvStorageClassPrivate:
        if (initialised)
            local.initial = memcpy(arena_allocate(&d->code->arena, type->scalars, sizeof(Reg)),
                                   value_at(d, at[4]).regs, type->scalars * sizeof(Reg));
        return add_local(d, type, local);
    case SpvStorageClassFunction:
        return add_local(d, type, local);
    case SpvStorageClassWorkgroup:
        return add_region(d, type,
                          (Region){REGION_SHARED, name, .bytes = (uint32_t)type->shared_bytes,
                                   .zeroed = initialised});
    case SpvStorageClassPushConstant:
        return add_region(d, type, (Region){.kind = REGION_PUSH, .name = name});
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        if (type->kind != SpvOpTypeStruct)
            decoder_refuse(d, "lacks arrays of buffers");
        return add_region(d, type,
                          (Region){REGION_BUFFER, name, .set = id->set, .binding = id->binding});
    default:
        decoder_refuse(d, "lacks storage class %u", at[3]);
    }
}

/* A variable is made when it is first used, and then serves every inlined copy of its function. */
Place place_at(Decoder *d, uint32_t id) {
    Id *pointer = &d->ids[id];
    if (!pointer->place.type && !pointer->at)
        decoder_refuse(d, "lacks pointers that are chosen when the shader runs");
    if (!pointer->place.type) {
        pointer->place = declare_variable(d, pointer);
        /* Under Vulkan's memory model each access says so itself, and is taken to. */
        pointer->place.coherent = pointer->coherent || d->shader->features & FEATURE_MEMORY_MODEL;
    }
    return pointer->place;
}

static bool is_laid_out(const Decoder *d, Place place) {
    return !place.is_local && d->code->regions.items[place.variable].kind != REGION_SHARED;
}

static uint64_t part_offset(const Decoder *d, Place place, uint32_t index) {
    const Type *type = place.type;
    if (place.is_local)
        return type_scalars_before(d, type, index);
    if (!is_laid_out(d, place))
        return type_shared_before(d, type, index);
    if (type->members)
        return type->layouts.items[index].offset;
    bool is_matrix = type->kind == SpvOpTypeMatrix;
    if (!is_matrix && type->kind != SpvOpTypeVector)
        return (uint64_t)index * type->array_stride;
    bool by_matrix = is_matrix ? !place.member.row_major : place.in_row_major;
    return (uint64_t)index * (by_matrix ? place.member.matrix_stride : type->width / 8);
}

static Place part_of(const Decoder *d, Place place, uint32_t index) {
    Place part = place;
    part.type = type_part(d, place.type, index);
    part.offset += (uint32_t)part_offset(d, place, index);
    part.in_row_major = place.type->kind == SpvOpTypeMatrix && place.member.row_major;
    if (place.type->members && is_laid_out(d, place))
        part.member = place.type->layouts.items[index];
    part.coherent |= part.member.coherent;
    return part;
}

static Place index_into(Decoder *d, Place place, Reg index) {
    enum { MOST_FOLDED = 1 << 12 };
    const Register *known = &d->registers.items[index];
    if (known->kind == REGISTER_CONSTANT &&
        known->value < (place.type->length ? place.type->length : MOST_FOLDED))
        return part_of(d, place, (uint32_t)known->value);
    Place part = part_of(d, place, 0);
    part.varying = emit(d, (Op){.kind = OP_INDEX,
                                .a = place.varying,
                                .b = index,
                                .widths = {width_of(d, index), 64},
                                .stride = (uint32_t)part_offset(d, place, 1),
                                .length = place.type->length});
    return part;
}

Op place_op(Decoder *d, Place place, OpKind kind) {
    uint32_t width = place.type->width;
    if (kind != OP_LOAD && kind != OP_LENGTH && !place.is_local)
        d->code->regions.items[place.variable].written = true;
    return (Op){.kind = kind,
                .a = place.varying,
                .widths = {width, kind == OP_STORE || kind == OP_SET ? 0 : width},
                .coherent = place.coherent || kind == OP_ATOMIC,
                .region = place.variable,
                .offset = place.offset};
}

static Reg local_register(const Decoder *d, Place place) {
    return d->code->locals.items[place.variable].first + place.offset;
}

static void load(Decoder *d, Place place, Reg *into) {
    if (place.type->element || place.type->members) {
        for (uint32_t i = 0; i < place.type->length; i++)
            load(d, part_of(d, place, i), into + type_scalars_before(d, place.type, i));
    } else if (place.is_local && !place.varying) {
        *into = new_register(d, REGISTER_RESULT, place.type->width);
        emit_copy(d, *into, local_register(d, place));
    } else if (place.type->scalars) {
        *into = emit(d, place_op(d, place, place.is_local ? OP_GET : OP_LOAD));
    }
}

void place_store(Decoder *d, Place place, const Reg *from) {
    if (place.type->element || place.type->members) {
        for (uint32_t i = 0; i < place.type->length; i++)
            place_store(d, part_of(d, place, i), from + type_scalars_before(d, place.type, i));
    } else if (place.is_local && !place.varying) {
        emit_copy(d, local_register(d, place), *from);
    } else {
        Op op = place_op(d, place, place.is_local ? OP_SET : OP_STORE);
        op.b = *from;
        emit(d, op);
    }
}

static void lower_array_length(Decoder *d, const uint32_t *at) {
    Place array = part_of(d, place_at(d, at[3]), at[4]);
    Op op = place_op(d, array, OP_LENGTH);
    op.widths.out = 32;
    op.stride = array.type->array_stride;
    *define(d, at) = emit(d, op);
}

bool lower_memory(Decoder *d, const uint32_t *at) {
    Place place;
    switch (spirv_op(at)) {
    case SpvOpVariable:
        d->ids[at[2]].at = at;
        if (spirv_length(at) > 4)
            place_store(d, place_at(d, at[2]), value_at(d, at[4]).regs);
        return true;
    case SpvOpCopyObject:
        if (type_at(d, at[1])->kind != SpvOpTypePointer)
            return false;
        d->ids[at[2]].place = place_at(d, at[3]);
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        place = place_at(d, at[3]);
        for (uint32_t i = 4; i < spirv_length(at); i++)
            place = index_into(d, place, reg_at(d, at[i]));
        d->ids[at[2]].place = place;
        return true;
    case SpvOpLoad:
        load(d, place_at(d, at[3]), define(d, at));
        return true;
    case SpvOpStore:
        place_store(d, place_at(d, at[1]), value_at(d, at[2]).regs);
        return true;
    case SpvOpCopyMemory: {
        place = place_at(d, at[2]);
        Reg *regs = room_for(d, place.type);
        load(d, place, regs);
        place_store(d, place_at(d, at[1]), regs);
        return true;
    }
    case SpvOpArrayLength:
        lower_array_length(d, at);
        return true;
    default:
        return false;
    }
}
