/* Runs loads, stores and atomics: finds each lane's address, moves the data, and checks for races.
 */
#include "device/simulator/workgroup.h"

#include <string.h>

/* A size that the compiler knows makes each of these a single move. */
static inline uint64_t get(const uint8_t *at, uint32_t size) {
    uint32_t word;
    if (size == sizeof word) {
        memcpy(&word, at, sizeof word);
        return word;
    }
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value |= (uint64_t)at[i] << 8 * i;
    return value;
}

static inline void put(uint8_t *at, uint32_t size, uint64_t value) {
    uint32_t word = (uint32_t)value;
    if (size == sizeof word)
        memcpy(at, &word, sizeof word);
    else
        for (uint32_t i = 0; i < size; i++)
            at[i] = (uint8_t)(value >> 8 * i);
}

static inline uint64_t undefined_bits(const Touches *t, uint64_t address) {
    const uint8_t *defined = t->memory->defined;
    return defined ? ~get(defined + address, t->size) & t->bits : 0;
}

static Doubt doubt_at(const Workgroup *w, const Touches *t, uint64_t address) {
    const Origin *origins = t->memory->origins;
    uint64_t word = address / sizeof(uint32_t);
    return (Doubt){undefined_bits(t, address),
                   origins && origins[word].pass ? origins[word] : origin_here(w, word)};
}

static bool write_doubt(const Workgroup *w, const Touches *t, uint64_t address, Doubt doubt) {
    put(t->memory->defined + address, t->size, ~doubt.bits);
    if (!doubt.bits)
        return true;
    if (!memory_need_origins(t->memory, w->dispatch->err))
        return false;
    for (uint32_t at = 0; at < t->size; at += sizeof(uint32_t))
        t->memory->origins[(address + at) / sizeof(uint32_t)] = doubt.origin;
    return true;
}

static bool locate(Workgroup *w, Touches *t, bool uniform, AccessKind kind) {
    const Window window = w->windows[w->op->region];
    const uint64_t *offsets = register_read(&w->registers, w->op->a, uniform);
    Lanes lanes = lanes_for(&w->registers, uniform);
    uint64_t fixed = w->op->offset, size = t->size;
    Touch *next = t->at;
    LANES_EACH(lane, lanes) {
        if (offsets[lane] + fixed + size > window.size)
            return found_stray(w, lane, offsets[lane]);
        *next++ =
            (Touch){window.offset + fixed + offsets[lane], (uint16_t)lane, (uint8_t)kind, false};
    }
    t->count = lanes.count;
    t->kind = kind;
    return true;
}

static bool load(Workgroup *w, Touches *t) {
    Registers *r = &w->registers;
    bool uniform = is_uniform(r, w->op->a);
    if (!locate(w, t, uniform, ACCESS_READ))
        return false;
    if (uniform && undefined_bits(t, t->at->address) && !locate(w, t, uniform = false, ACCESS_READ))
        return false;
    uint64_t *out = result_of(w, uniform), undefined = 0;
    const uint8_t *bytes = t->memory->bytes, *defined = t->memory->defined;
    const Touch *end = t->at + t->count;
    uint32_t size = t->size;
    for (const Touch *touch = t->at; touch < end; touch++) {
        out[touch->lane] = get(bytes + touch->address, size);
        undefined |= defined ? ~get(defined + touch->address, size) : 0;
    }
    for (const Touch *touch = t->at; undefined & t->bits && touch < end; touch++)
        doubt_set(r, w->op->out, touch->lane, doubt_at(w, t, touch->address));
    /* Of all the lanes that read one word, the first and the last are the farthest apart. */
    if (uniform)
        t->at[t->count++] =
            (Touch){t->at->address, r->active.at[r->active.count - 1], ACCESS_READ, false};
    return true;
}

static bool store(Workgroup *w, Touches *t) {
    Registers *r = &w->registers;
    if (!locate(w, t, false, ACCESS_WRITE))
        return false;
    const uint64_t *values = register_read(r, w->op->b, false);
    const Touches own = *t;
    uint8_t *bytes = own.memory->bytes, *defined = own.memory->defined;
    bool doubtful = has_doubt(r, w->op->b);
    for (Touch *touch = own.at; touch < own.at + own.count; touch++) {
        uint64_t address = touch->address, value = values[touch->lane];
        touch->repeats = value == get(bytes + address, own.size);
        put(bytes + address, own.size, value);
        put(defined + address, own.size, UINT64_MAX);
        if (doubtful && !write_doubt(w, t, address, doubt_of(r, w->op->b, touch->lane)))
            return false;
    }
    return true;
}

static bool update_doubts(Workgroup *w, const Touches *t, const Touch *touch,
                          const uint64_t values[3]) {
    Registers *r = &w->registers;
    const Op *op = w->op;
    const Doubt doubts[] = {doubt_at(w, t, touch->address), doubt_of(r, op->b, touch->lane),
                            doubt_of(r, op->c, touch->lane)};
    doubt_set(r, op->out, touch->lane, doubts[0]);
    if (op->scalar)
        return write_doubt(w, t, touch->address, doubt_spread(op, values, doubts));
    const Doubt *compared = doubts[0].bits ? &doubts[0] : &doubts[2];
    if (op->kind == OP_EXCHANGE_IF && compared->bits)
        return write_doubt(w, t, touch->address, (Doubt){t->bits, compared->origin});
    return touch->kind == ACCESS_ATOMIC_READ || write_doubt(w, t, touch->address, doubts[1]);
}

static void note_progress(Workgroup *w, const Touches *t, bool changed) {
    if (changed) {
        w->idle_polls = w->slept_at = 0;
        if (!t->memory->is_shared && w->dispatch->atomics_to_stall)
            w->stalls = --w->dispatch->atomics_to_stall == 0;
    } else if (w->op->polls) {
        w->idle_polls++;
        w->poll = w->op;
        w->polled = t->at->address;
    }
}

static bool atomic(Workgroup *w, Touches *t) {
    Registers *r = &w->registers;
    const Op *op = w->op;
    if (!locate(w, t, false, op->scalar ? ACCESS_ATOMIC_WRITE : ACCESS_ATOMIC_READ))
        return false;
    const uint64_t *b = register_read(r, op->b, false), *c = register_read(r, op->c, false);
    bool doubtful = has_doubt(r, op->b) || has_doubt(r, op->c), changed = false;
    uint64_t *out = result_of(w, false);
    for (uint32_t i = 0; i < t->count; i++) {
        /* Lanes take their turns in no set order. */
        Touch *touch = &t->at[w->dispatch->schedule.order == GROUPS_FALLING ? t->count - 1 - i : i];
        uint8_t *word = t->memory->bytes + touch->address;
        const uint64_t values[] = {get(word, t->size), b[touch->lane], c[touch->lane]};
        out[touch->lane] = values[0];
        if (op->scalar || (op->kind == OP_EXCHANGE_IF && values[0] == values[2])) {
            uint64_t value = op->scalar ? scalar_value(op->scalar, op->widths, values) : values[1];
            put(word, t->size, value);
            changed |= value != values[0];
            touch->kind = ACCESS_ATOMIC_WRITE;
        }
        if (((doubtful || undefined_bits(t, touch->address)) &&
             !update_doubts(w, t, touch, values)) ||
            ((w->has_knowledge || t->memory->released) && !race_exchange(w, t->memory, touch)))
            return false;
    }
    note_progress(w, t, changed);
    return true;
}

static bool check_races(Workgroup *w, Touches t) {
    if (w->op->kind != OP_EXCHANGE_IF)
        return race_check(w, &t);
    for (t.count = 1; t.at < w->touches + w->registers.active.count; t.at++) {
        t.kind = t.at->kind;
        if (!race_check(w, &t))
            return false;
    }
    return true;
}

bool run_access(Workgroup *w) {
    const Op *op = w->op;
    const Window *window = &w->windows[op->region];
    if (op->kind == OP_LENGTH) {
        result_of(w, true)[w->registers.active.at[0]] =
            (window->size - MIN(op->offset, window->size)) / op->stride;
        return true;
    }
    Touches t = {window->memory, (op->widths.in + 7) / 8, low_bits(op->widths.in),
                 .at = w->touches};
    if (op->kind == OP_STORE)
        w->idle_polls = w->slept_at = 0;
    return (op->kind == OP_LOAD    ? load
            : op->kind == OP_STORE ? store
                                   : atomic)(w, &t) &&
           (!window->can_race || w->dispatch->schedule.allows_races || check_races(w, t));
}
