#include "device/simulator/machine.h"

#include <stdlib.h>

/* About a second of work, and more for each byte of input, which one workgroup may have all of. */
#define LEAST_BUDGET (UINT64_C(1) << 30)
enum { STEPS_PER_INPUT_BYTE = 1 << 10 };

Range region_range(const Pass *pass, const Region *region) {
    return pass_binding(pass, &(ShaderBinding){.set = region->set, .binding = region->binding})
        ->range;
}

static bool decode_pass(Machine *machine, uint32_t index, Error *err) {
    const Pass *pass = &machine->bundle->passes[index];
    if (pass->kind != PASS_SHADER) {
        machine->written[pass->to.buffer] = true;
        return true;
    }
    uint32_t subgroup = pass->subgroup ? pass->subgroup : (uint32_t)machine->limits.subgroup_size;
    subgroup = subgroup < LEAST_SUBGROUP ? USUAL_SUBGROUP : MIN(subgroup, MOST_SUBGROUP);
    Code *code = machine->codes[index] = code_decode(pass->shader, subgroup, err);
    if (!code)
        return FAIL_IN(err, "pass '%s'", pass->name);
    machine->polls |= code->polls;
    LIST_EACH(region, code->regions)
        if (region->kind == REGION_BUFFER && region->written)
            machine->written[region_range(pass, region).buffer] = true;
    return true;
}

static bool set_up(Machine *machine, Error *err) {
    const Bundle *bundle = machine->bundle;
    for (uint32_t i = 0; i < bundle->pass_count; i++)
        if (!decode_pass(machine, i, err))
            return false;
    bool has_narrow = bundle->features & (FEATURE_STORAGE8 | FEATURE_STORAGE16);
    for (uint32_t i = 0; i < bundle->buffer_count; i++) {
        const BundleBuffer *buffer = &bundle->buffers[i];
        Memory *memory = &machine->buffers[i];
        *memory =
            (Memory){.name = buffer->name, .size = buffer->bytes, .grain = has_narrow ? 0 : 2};
        if (buffer->role == ROLE_CONSTANT &&
            !memory_set(memory, buffer->words, machine->written[i], err))
            return false;
    }
    return machine_poison(machine, err);
}

Machine *machine_create(const Bundle *bundle, const Limits *limits, Error *err) {
    Machine *machine = allocate(1, sizeof *machine);
    Arena *arena = &machine->arena;
    machine->bundle = bundle;
    machine->limits = *limits;
    machine->budget = LEAST_BUDGET + STEPS_PER_INPUT_BYTE * bundle_bytes(bundle, ROLE_INPUT);
    machine->codes = arena_allocate(arena, bundle->pass_count, sizeof(Code *));
    machine->buffers = arena_allocate(arena, bundle->buffer_count, sizeof *machine->buffers);
    machine->written = arena_allocate(arena, bundle->buffer_count, sizeof *machine->written);
    if (!set_up(machine, err))
        machine_destroy(&machine);
    return machine;
}

void machine_destroy(Machine **machine) {
    Machine *self = *machine;
    if (!self)
        return;
    for (uint32_t i = 0; i < self->bundle->pass_count; i++)
        code_destroy(&self->codes[i]);
    for (uint32_t i = 0; i < self->bundle->buffer_count; i++)
        memory_free(&self->buffers[i]);
    arena_free(&self->arena);
    free(self);
    *machine = NULL;
}

bool machine_poison(Machine *machine, Error *err) {
    for (uint32_t i = 0; i < machine->bundle->buffer_count; i++) {
        BufferRole role = machine->bundle->buffers[i].role;
        if ((role == ROLE_OUTPUT || role == ROLE_SCRATCH) &&
            !memory_reset(&machine->buffers[i], err))
            return false;
    }
    return true;
}

const char *machine_origin(Arena *arena, const Machine *machine, Origin origin) {
    const Code *code = machine->codes[origin.pass - 1];
    const Pass *pass = &machine->bundle->passes[origin.pass - 1];
    if (origin.op == CODE_MOST_OPS) {
        const Local *local = code->locals.items;
        while (origin.address - local->first >= local->count)
            local++;
        return arena_format(arena, "the variable '%s' of pass '%s', before anything set it",
                            local->name, pass->name);
    }
    const Op *op = &code->ops.items[origin.op];
    const char *place = code_place(arena, code, op->site);
    if (op->kind == OP_SHUFFLE)
        return arena_format(arena, "lane %d, which was not active when pass '%s' read it at %s",
                            (int32_t)origin.address, pass->name, place);
    const Region *region = &code->regions.items[op->region];
    bool is_shared = region->kind == REGION_SHARED;
    return arena_format(
        arena, "word %u of %s '%s', which nothing had written when pass '%s' read it at %s",
        origin.address, is_shared ? "shared" : "the buffer",
        is_shared ? region->name : machine->buffers[region_range(pass, region).buffer].name,
        pass->name, place);
}
