/* Words each finding: what, where in the source, by which invocations, and at which address. */
#include "device/simulator/workgroup.h"

#include <inttypes.h>

static const char *place_of(const Workgroup *w, const Op *op) {
    return code_place(&w->dispatch->arena, w->code, op->site);
}

static const char *invocation(const Workgroup *w, uint64_t workgroup, uint32_t lane) {
    return arena_format(&w->dispatch->arena, "invocation %u of workgroup %" PRIu64,
                        w->dispatch->local_index[lane], workgroup);
}

static const char *verb_of(const Op *op) {
    return op->kind == OP_LOAD || op->kind == OP_GET    ? "reads"
           : op->kind == OP_STORE || op->kind == OP_SET ? "writes"
                                                        : "uses an atomic on";
}

bool found_stray(const Workgroup *w, uint32_t lane, uint64_t offset) {
    const Op *op = w->op;
    Arena *arena = &w->dispatch->arena;
    bool is_local = op->kind == OP_GET || op->kind == OP_SET;
    const Window *window = is_local ? NULL : &w->windows[op->region];
    const char *name = window ? window->memory->name : w->code->locals.items[op->region].name;
    const Op *index = offset & STRAY ? &w->code->ops.items[(offset & ~STRAY) >> 32] : NULL;
    const char *what;
    if (index && index->length)
        what = arena_format(arena, "index %u of an array of %u in %s '%s'", (uint32_t)offset,
                            index->length,
                            !window                     ? "the variable"
                            : window->memory->is_shared ? "shared"
                                                        : "the buffer",
                            name);
    else if (index || !window)
        what = arena_format(arena, "index %u of the buffer '%s'", (uint32_t)offset, name);
    else
        what = arena_format(arena,
                            "word %" PRIu64 " of a binding of %" PRIu64 " words of the buffer '%s'",
                            (offset + op->offset) / 4, window->size / 4, name);
    return FAIL(w->dispatch->err, ERROR_WRONG, "out of bounds at %s: %s %s %s", place_of(w, op),
                invocation(w, w->index, lane), verb_of(op), what);
}

bool found_undefined(Workgroup *w, Reg reg, const char *use) {
    uint32_t lane = first_doubt(&w->registers, reg);
    Dispatch *dispatch = w->dispatch;
    return FAIL(dispatch->err, ERROR_WRONG,
                "an undefined value decides %s at %s: %s has it from %s", use, place_of(w, w->op),
                invocation(w, w->index, lane),
                machine_origin(&dispatch->arena, dispatch->machine,
                               doubt_of(&w->registers, reg, lane).origin));
}

bool found_race(const Workgroup *w, const Memory *memory, const Touch *touch, Access earlier,
                AccessKind earlier_kind) {
    static const char *const VERBS[] = {"reads", "writes", "reads atomically", "writes atomically"};
    const Turn *turn = &w->dispatch->turns.items[w->dispatch->turns.count - 1];
    while (turn->start > earlier.time)
        turn--;
    const char *remedy = "no barrier lies between them";
    if (turn->workgroup != w->index && earlier.time < w->knowledge[touch->lane].acquired.far)
        remedy = "the buffer is not declared coherent";
    else if (turn->workgroup != w->index)
        remedy =
            "nothing orders two workgroups but another pass, or atomics with fences on both sides";
    else if (earlier.time < w->settled.reads)
        remedy = memory->is_shared ? "the barrier between them does not cover shared memory"
                                   : "the barrier between them does not cover buffers";
    return FAIL(w->dispatch->err, ERROR_WRONG,
                "a race on word %" PRIu64 " of %s '%s': %s %s at %s, %s %s at %s, and %s",
                touch->address / 4, memory->is_shared ? "shared" : "the buffer", memory->name,
                invocation(w, turn->workgroup, earlier.who % CODE_MOST_LANES), VERBS[earlier_kind],
                place_of(w, op_of(w, earlier)), invocation(w, w->index, touch->lane),
                VERBS[touch->kind], place_of(w, w->op), remedy);
}

bool found_divergence(const Workgroup *w) {
    uint32_t absent = 0;
    w->dispatch->machine->would_hang = true;
    while (w->arrived.words[absent / 64] >> absent % 64 & 1)
        absent++;
    return FAIL(w->dispatch->err, ERROR_WRONG,
                "a divergent barrier at %s: only %u of %u invocations reach it together, and %s "
                "is not among them",
                place_of(w, w->barrier), w->arrived_count, w->code->lanes,
                invocation(w, w->index, absent));
}

bool found_no_end(const Workgroup *w) {
    const Dispatch *dispatch = w->dispatch;
    dispatch->machine->would_hang = true;
    const char *who = invocation(w, w->index, w->registers.active.at[0]);
    if (w->idle_polls < POLLS_BEFORE_SLEEP)
        return FAIL(dispatch->err, ERROR_WRONG,
                    "no end to the loop at %s: %s is still in it after the budget of %" PRIu64
                    " steps for one workgroup",
                    place_of(w, w->op), who, dispatch->machine->budget);
    const Memory *memory = w->windows[w->poll->region].memory;
    return FAIL(dispatch->err, ERROR_WRONG,
                "a wait without end at %s: %s polled word %" PRIu64 " of '%s' %" PRIu64
                " times in vain; no device promises that %s runs while it waits",
                place_of(w, w->poll), who, w->polled / 4, memory->name, w->idle_polls,
                memory->is_shared ? "another lane of its subgroup" : "another workgroup");
}
