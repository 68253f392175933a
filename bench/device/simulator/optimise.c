/* Makes decoded operations cheaper to run. Unoptimised SPIR-V moves every value through a variable,
 * so about half of them are copies that can go. And a register is a word for each lane, so results
 * that end within their block share a few, which then stay in the CPU's cache. */
#include "device/simulator/decoder.h"

/* How far a copy is followed. */
enum { REACH = 64 };

typedef struct {
    uint32_t block, last; /* the block that makes it, and the last operation that reads it */
    uint32_t reads;
    bool temporary;
    Reg replacement, number;
} Life;

static bool is_copy(const Op *op) {
    return op->kind == OP_SCALAR && op->scalar->code == SpvOpCopyObject;
}

/* Lanes can wait at a label or a barrier while others run. */
static bool starts_block(const Op *op) {
    return op->kind == OP_LABEL || (op->kind == OP_BARRIER && op->scope != SpvScopeSubgroup);
}

static void measure_lives(const Decoder *d, Life *lives) {
    uint32_t block = 0;
    for (uint32_t i = 0; i < d->ops.count; i++) {
        const Op *op = &d->ops.items[i];
        block += starts_block(op);
        const Reg read[] = {op->a, op->b, op->c};
        for (size_t k = 0; k < COUNT_OF(read); k++) {
            Life *life = &lives[read[k]];
            life->last = i;
            life->reads++;
            life->temporary &= life->block == block;
        }
        if (d->registers.items[op->out].kind == REGISTER_RESULT)
            lives[op->out] = (Life){.block = block, .last = i, .temporary = true};
    }
}

static bool is_changed(const Decoder *d, Reg reg, uint32_t from, uint32_t to) {
    for (uint32_t i = from; i < to; i++) {
        const Op *op = &d->ops.items[i];
        const Local *local = op->kind == OP_SET ? &d->code->locals.items[op->region] : NULL;
        if (op->out == reg || (local && reg - local->first < local->count))
            return true;
    }
    return false;
}

/* Whether the readers of a copy can read its source. */
static bool can_forward(const Decoder *d, const Life *lives, uint32_t index) {
    const Op *op = &d->ops.items[index];
    const Life *life = &lives[op->out];
    return is_copy(op) && life->temporary && life->last - index <= REACH &&
           !is_changed(d, op->a, index + 1, life->last);
}

static bool touches(const Decoder *d, const Op *op, Reg reg) {
    bool is_indexed = op->kind == OP_GET || op->kind == OP_SET;
    const Local *local = is_indexed ? &d->code->locals.items[op->region] : NULL;
    return op->out == reg || op->a == reg || op->b == reg || op->c == reg ||
           (local && reg - local->first < local->count);
}

/* Has the operation that makes a copy's source write to its target, if nothing between them would
 * notice. A scalar operation may write a register that it reads, and a load reads no variable. */
static bool redirect(Decoder *d, const Life *lives, const Op *copy, uint32_t kept) {
    if (!is_copy(copy) || !lives[copy->a].temporary || lives[copy->a].reads != 1)
        return false;
    for (uint32_t i = kept; i-- > 0 && kept - i <= REACH;) {
        Op *op = &d->ops.items[i];
        if (op->out == copy->a && (op->kind == OP_SCALAR || op->kind == OP_LOAD)) {
            op->out = copy->out;
            return true;
        }
        if (op->kind == OP_JUMP || op->out == copy->a || touches(d, op, copy->out))
            return false;
    }
    return false;
}

static void drop_copies(Decoder *d, Life *lives) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < d->ops.count; i++) {
        Op *op = &d->ops.items[i];
        Reg *read[] = {&op->a, &op->b, &op->c};
        for (size_t k = 0; k < COUNT_OF(read); k++)
            if (lives[*read[k]].replacement)
                *read[k] = lives[*read[k]].replacement;
        if (op->a && can_forward(d, lives, i))
            lives[op->out].replacement = op->a;
        else if (!redirect(d, lives, op, kept))
            d->ops.items[kept++] = *op;
    }
    d->ops.count = kept;
}

/* Variables keep their order, so that a local's registers stay consecutive. */
static void number_lasting(Decoder *d, Life *lives) {
    Code *code = d->code;
    LIST_EACH(local, code->locals)
        for (uint32_t i = 0; local->initial && i < local->count; i++)
            lives[local->initial[i]].reads++;
    for (Reg reg = 0; reg < d->registers.count; reg++) {
        const Register *known = &d->registers.items[reg];
        if (reg && known->kind != REGISTER_VARIABLE && (lives[reg].temporary || !lives[reg].reads))
            continue;
        lives[reg].number = code->registers++;
        if (known->kind == REGISTER_CONSTANT)
            LIST_ADD(&code->arena, code->constants, (Constant){lives[reg].number, known->value});
    }
    LIST_EACH(local, code->locals) {
        local->first = lives[local->first].number;
        for (uint32_t i = 0; local->initial && i < local->count; i++)
            local->initial[i] = lives[local->initial[i]].number;
    }
}

static void number_temporaries(Decoder *d, Life *lives) {
    LIST_OF(Reg) spare = {0};
    for (uint32_t i = 0; i < d->ops.count; i++) {
        Op *op = &d->ops.items[i];
        op->temporary = lives[op->out].temporary;
        if (op->temporary)
            lives[op->out].number = spare.count ? spare.items[--spare.count] : d->code->registers++;
        Reg *used[] = {&op->a, &op->b, &op->c, &op->out};
        for (size_t k = 0; k < COUNT_OF(used); k++) {
            Life *life = &lives[*used[k]];
            *used[k] = life->number;
            if (life->temporary && life->last == i) {
                life->temporary = false;
                LIST_ADD(&d->arena, spare, life->number);
            }
        }
    }
}

static void resolve_labels(Decoder *d) {
    Code *code = d->code;
    uint32_t *places = arena_allocate(&d->arena, d->labels + 1, sizeof *places);
    LIST_EACH(op, d->ops) {
        if (op->kind == OP_LABEL)
            places[op->target] = (uint32_t)code->ops.count;
        else
            LIST_ADD(&code->arena, code->ops, *op);
    }
    LIST_EACH(op, code->ops)
        if (op->kind == OP_JUMP)
            op->target = places[op->target];
}

void optimise(Decoder *d) {
    Life *before = arena_allocate(&d->arena, d->registers.count, sizeof *before);
    Life *after = arena_allocate(&d->arena, d->registers.count, sizeof *after);
    measure_lives(d, before);
    drop_copies(d, before);
    measure_lives(d, after);
    number_lasting(d, after);
    number_temporaries(d, after);
    resolve_labels(d);
}
