/* Runs a workgroup: decides which lanes go next, and holds them to their barriers. */
#include "device/simulator/workgroup.h"
#include "platform/process.h"

#include <string.h>

/* Whatever the lanes, an operation costs about as much as this many of them. */
enum { STEPS_PER_OP = 8, OPS_PER_HEARTBEAT = 1 << 16 };

static void add_lane(LaneSet *set, uint32_t lane) {
    set->words[lane / 64] |= UINT64_C(1) << lane % 64;
}

static uint32_t lane_words(const Workgroup *w) {
    return (uint32_t)divide_up(w->code->lanes, 64);
}

/* The lanes that wait to go on from `op`, for the caller to add to. */
static LaneSet *waiting_at(Workgroup *w, uint32_t op) {
    size_t place = w->waiting.count;
    while (place && w->waiting.items[place - 1].op < op)
        place--;
    if (place && w->waiting.items[place - 1].op == op)
        return &w->waiting.items[place - 1].lanes;
    LIST_ADD(&w->dispatch->arena, w->waiting, (Waiting){0});
    Waiting *entry = &w->waiting.items[place];
    memmove(entry + 1, entry, (w->waiting.count - 1 - place) * sizeof *entry);
    *entry = (Waiting){.op = op};
    return &entry->lanes;
}

/* Makes the earliest lanes that are awake the active ones. False if there are none. */
static bool take_awake(Workgroup *w) {
    for (size_t place = w->waiting.count; place-- > 0;) {
        Waiting *entry = &w->waiting.items[place];
        uint32_t count = 0;
        uint64_t left = 0;
        for (uint32_t i = 0; i < lane_words(w); i++) {
            uint64_t bits = entry->lanes.words[i] & ~w->asleep.words[i];
            if (bits == UINT64_MAX) {
                uint16_t *next = w->registers.active_lanes + count;
                for (uint16_t k = 0; k < 64; k++)
                    next[k] = (uint16_t)(64 * i + k);
                count += 64;
                bits = 0;
            }
            for (; bits; bits &= bits - 1)
                w->registers.active_lanes[count++] =
                    (uint16_t)(64 * i + (uint32_t)__builtin_ctzll(bits));
            left |= entry->lanes.words[i] &= w->asleep.words[i];
        }
        w->op = &w->code->ops.items[entry->op];
        w->registers.active.count = count;
        if (!left)
            memmove(entry, entry + 1, (--w->waiting.count - place) * sizeof *entry);
        if (count)
            return true;
    }
    return false;
}

/* Leaves no lane active when none is left. */
static void take_next(Workgroup *w) {
    registers_flush(&w->registers, true);
    w->registers.active.count = 0;
    if (take_awake(w))
        return;
    w->asleep = (LaneSet){0};
    take_awake(w);
}

/* Subgroups that keep polling give way, as they do on every GPU: the others may be what they wait
 * for. Lanes of one subgroup do not give way to each other. */
static void give_way(Workgroup *w) {
    uint32_t subgroup = w->code->subgroup;
    LANES_EACH(lane, w->registers.active)
    w->asleep.words[lane / 64] |= low_bits(subgroup) << (lane & ~(subgroup - 1)) % 64;
    for (uint32_t i = 0; subgroup > 64 && i < LANE_WORDS; i++)
        w->asleep.words[i] |= w->asleep.words[i ^ 1];
    w->is_split = true;
    w->slept_at = w->idle_polls;
}

static bool run_jump(Workgroup *w) {
    const Op *op = w->op;
    Registers *r = &w->registers;
    if (has_doubt(r, op->a))
        return found_undefined(w, op->a, "a branch");
    bool uniform = is_uniform(r, op->a);
    const uint64_t *condition = register_read(r, op->a, uniform);
    Lanes deciding = lanes_for(r, uniform), active = r->active;
    uint32_t taken = 0;
    LANES_EACH(lane, deciding)
    taken += (uint32_t)condition[lane];
    if (!taken) {
        w->op++;
        return true;
    }
    bool all = taken == deciding.count, loops = op->target <= op_index(w);
    const Machine *machine = w->dispatch->machine;
    if (loops && (w->steps > machine->budget || w->idle_polls > machine->budget / STEPS_PER_POLL))
        return found_no_end(w);
    if (loops && all && w->idle_polls >= w->slept_at + POLLS_BEFORE_SLEEP) {
        give_way(w);
    } else if (all &&
               (!w->waiting.count || op->target < w->waiting.items[w->waiting.count - 1].op)) {
        w->op = &w->code->ops.items[op->target];
        return true;
    }
    registers_flush(r, false);
    LaneSet *leaving = waiting_at(w, op->target);
    uint32_t staying = 0;
    for (uint32_t i = 0; i < active.count;) {
        uint64_t word = active.at[i] / 64, bits = 0;
        for (; i < active.count && active.at[i] / 64 == word; i++) {
            uint16_t lane = r->active_lanes[staying] = active.at[i];
            bits |= condition[lane] << lane % 64;
            staying += !condition[lane];
        }
        leaving->words[word] |= bits;
    }
    r->active.count = staying;
    w->op++;
    if (all)
        take_next(w);
    return true;
}

/* Unless subgroups have slept, all lanes that reach a barrier together do so at once. */
static bool arrive(Workgroup *w) {
    uint32_t lanes = w->code->lanes;
    if (w->op->scope != SpvScopeSubgroup && w->registers.active.count < lanes) {
        if (w->arrived_count && w->barrier != w->op)
            return found_divergence(w);
        w->barrier = w->op;
        w->arrived_count += w->registers.active.count;
        LANES_EACH(lane, w->registers.active)
        add_lane(&w->arrived, lane);
        if (!w->is_split)
            return found_divergence(w);
        if (w->arrived_count < lanes) {
            take_next(w);
            return true;
        }
        *waiting_at(w, op_index(w)) = w->arrived;
        w->arrived = (LaneSet){0};
        w->arrived_count = 0;
        w->is_split = false;
        take_next(w);
    }
    run_barrier(w);
    w->op++;
    return true;
}

static bool step(Workgroup *w) {
    bool ok = true;
    switch (w->op->kind) {
    case OP_JUMP:
        return run_jump(w);
    case OP_BARRIER:
        return arrive(w);
    case OP_END:
        take_next(w);
        return true;
    case OP_SCALAR:
        run_scalar(w);
        break;
    case OP_INDEX:
        ok = run_index(w);
        break;
    case OP_GET:
    case OP_SET:
        ok = run_local(w);
        break;
    case OP_BALLOT:
    case OP_SHUFFLE:
    case OP_SCAN:
        run_subgroup(w);
        break;
    case OP_FENCE:
        run_fence(w);
        break;
    default:
        ok = run_access(w);
    }
    w->op++;
    return ok;
}

bool workgroup_run(Workgroup *w) {
    Dispatch *dispatch = w->dispatch;
    w->resumed = ++dispatch->machine->now;
    w->stalls = false;
    LIST_ADD(&dispatch->arena, dispatch->turns, (Turn){w->resumed, w->index});
    for (uint32_t ops = 0; w->registers.active.count && !w->stalls; ops++) {
        if (ops % OPS_PER_HEARTBEAT == 0)
            process_heartbeat();
        w->steps += w->registers.active.count + STEPS_PER_OP;
        if (!step(w))
            return false;
    }
    w->stalled = ++dispatch->machine->now;
    return w->stalls || !w->arrived_count || found_divergence(w);
}
