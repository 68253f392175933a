/* Runs loads, stores and atomics. */
#include "device/simulator/workgroup.h"

#include <string.h>

/* Sizes that the compiler knows make these single moves. */
static inline uint64_t get(const uint8_t *at, uint32_t size) {
    uint32_t word;
    uint64_t value = 0;
    if (size == sizeof word)
        return memcpy(&word, at, sizeof word), word;
    return memcpy(&value, at, size), value;
}

static inline void put(uint8_t *at, uint32_t size, uint64_t value) {
    if (size == sizeof(uint32_t))
        memcpy(at, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
    else
        memcpy(at, &value, size);
}

/* One lane's access. */
typedef struct {
    Workgroup *w;
    const Window *window;
    Memory *memory;
    uint32_t size, lane;
    uint64_t kept; /* the value's bits */
    uint64_t address;
} Touch;

static inline bool is_ordered(const Touch *t, AccessKind kind, bool repeats) {
    Memory *memory = t->memory;
    if (!t->window->can_race)
        return true;
    if (!(memory->kinds >> kind & 1) && !race_prepare(t->w, memory, kind))
        return false;
    for (uint32_t at = 0; at < t->size; at += 1U << memory->grain)
        if (!race_check(t->w, memory, t->address + at, t->lane, kind, repeats))
            return false;
    return true;
}

static inline Doubt doubt_in_memory(const Touch *t) {
    const Memory *memory = t->memory;
    uint64_t bits = memory->defined ? ~get(memory->defined + t->address, t->size) & t->kept : 0;
    if (!bits)
        return (Doubt){0};
    uint64_t word = t->address / sizeof(uint32_t);
    return (Doubt){bits, memory->origins && memory->origins[word].pass ? memory->origins[word]
                                                                       : origin_here(t->w, word)};
}

static inline bool write_value(const Touch *t, uint64_t value, Doubt doubt) {
    Memory *memory = t->memory;
    put(memory->bytes + t->address, t->size, value);
    put(memory->defined + t->address, t->size, ~doubt.bits);
    if (!doubt.bits)
        return true;
    if (!memory_need_origins(memory, t->w->dispatch->err))
        return false;
    for (uint32_t at = 0; at < t->size; at += sizeof(uint32_t))
        memory->origins[(t->address + at) / sizeof(uint32_t)] = doubt.origin;
    return true;
}

static inline bool load(const Touch *t) {
    Reg out = t->w->op->out;
    Doubt doubt = doubt_in_memory(t);
    values_of(t->w, out)[t->lane] = get(t->memory->bytes + t->address, t->size);
    if (doubt.bits)
        doubt_set(t->w, out, t->lane, doubt);
    return is_ordered(t, ACCESS_READ, false);
}

static inline bool store(const Touch *t) {
    Reg from = t->w->op->b;
    uint64_t value = values_of(t->w, from)[t->lane];
    bool repeats = value == get(t->memory->bytes + t->address, t->size);
    return is_ordered(t, ACCESS_WRITE, repeats) &&
           write_value(t, value, doubt_of(t->w, from, t->lane));
}

static bool atomic(const Touch *t, bool *changed) {
    Workgroup *w = t->w;
    const Op *op = w->op;
    const uint64_t values[] = {get(t->memory->bytes + t->address, t->size),
                               values_of(w, op->b)[t->lane], values_of(w, op->c)[t->lane]};
    const Doubt doubts[] = {doubt_in_memory(t), doubt_of(w, op->b, t->lane),
                            doubt_of(w, op->c, t->lane)};
    values_of(w, op->out)[t->lane] = values[0];
    doubt_set(w, op->out, t->lane, doubts[0]);
    bool writes = op->scalar || (op->kind == OP_EXCHANGE_IF && values[0] == values[2]);
    if (!is_ordered(t, writes ? ACCESS_ATOMIC_WRITE : ACCESS_ATOMIC_READ, false) ||
        !race_exchange(w, t->memory, t->address, t->lane, writes))
        return false;
    if (!writes)
        return true;
    uint64_t value = op->scalar ? scalar_value(op->scalar, op->widths, values) : values[1];
    *changed |= value != values[0];
    if (op->scalar)
        return write_value(t, value, doubt_spread(op, values, doubts));
    const Doubt *compared = doubts[0].bits ? &doubts[0] : &doubts[2];
    return write_value(t, value, compared->bits ? (Doubt){t->kept, compared->origin} : doubts[1]);
}

static void note_progress(const Touch *t, bool changed) {
    Workgroup *w = t->w;
    if (!changed && w->op->polls) {
        w->idle_polls++;
        w->poll = w->op;
        w->polled = t->address;
    }
    if (!changed)
        return;
    w->idle_polls = w->slept_at = 0;
    if (!t->memory->is_shared && w->dispatch->atomics_to_stall)
        w->stalls = --w->dispatch->atomics_to_stall == 0;
}

bool run_access(Workgroup *w) {
    const Op *op = w->op;
    const Window *window = &w->windows[op->region];
    if (op->kind != OP_STORE)
        doubts_clear(w);
    if (op->kind == OP_LENGTH) {
        LANES_EACH(lane, w->active)
        values_of(w, op->out)[lane] = (window->size - MIN(op->offset, window->size)) / op->stride;
        return true;
    }
    Touch t = {w, window, window->memory, (op->widths.in + 7) / 8, .kept = low_bits(op->widths.in)};
    const uint64_t *offsets = values_of(w, op->a);
    /* Lanes take their turns at an atomic in no set order. */
    bool backwards = op->kind >= OP_ATOMIC && w->dispatch->order == GROUPS_FALLING, changed = false;
    for (uint32_t i = 0, count = w->active.count; i < count; i++) {
        t.lane = w->active.at[backwards ? count - 1 - i : i];
        uint64_t offset = offsets[t.lane] + op->offset;
        if (offset + t.size > window->size)
            return found_stray(w, t.lane, offsets[t.lane]);
        t.address = window->offset + offset;
        if (!(op->kind == OP_LOAD    ? load(&t)
              : op->kind == OP_STORE ? store(&t)
                                     : atomic(&t, &changed)))
            return false;
    }
    note_progress(&t, changed);
    return true;
}
