#include "device/simulator/dispatch.h"

#include "base/hash.h"
#include "device/simulator/workgroup.h"

#include <inttypes.h>
#include <string.h>

enum { BUDGETS_PER_RUN = 4 };

static bool read_groups(Dispatch *dispatch, const Pass *pass) {
    const Machine *machine = dispatch->machine;
    const Memory *memory = &machine->buffers[pass->indirect.buffer];
    memcpy(dispatch->groups, pass->groups, sizeof dispatch->groups);
    for (uint32_t axis = 0; pass->is_indirect && axis < 3; axis++) {
        uint64_t word = pass->indirect.offset / sizeof(uint32_t) + axis;
        uint64_t most = axis ? machine->limits.max_groups_yz : machine->limits.max_groups;
        dispatch->groups[axis] = ((const uint32_t *)memory->bytes)[word];
        if (memory->defined && ((const uint32_t *)memory->defined)[word] != UINT32_MAX)
            return FAIL(dispatch->err, ERROR_WRONG,
                        "an undefined value decides its group count, in word %" PRIu64 " of '%s'",
                        word, memory->name);
        if (dispatch->groups[axis] > most)
            return FAIL(dispatch->err, ERROR_WRONG,
                        "word %" PRIu64 " of '%s' asks for %u groups, and the limit is %" PRIu64,
                        word, memory->name, dispatch->groups[axis], most);
    }
    return true;
}

static void map_lanes(Dispatch *dispatch, bool shuffled) {
    for (uint32_t lane = 0; lane < dispatch->code->lanes; lane++) {
        uint64_t other = shuffled ? random_at(dispatch->schedule.order, lane) % (lane + 1) : lane;
        dispatch->local_index[lane] = dispatch->local_index[other];
        dispatch->local_index[other] = (uint16_t)lane;
    }
}

/* Scattered, the odd ones come first and fall, and then the even ones rise. */
static uint64_t workgroup_at(GroupOrder order, uint64_t turn, uint64_t count) {
    if (order != GROUPS_SCATTERED)
        return order == GROUPS_RISING ? turn : count - 1 - turn;
    return turn < count / 2 ? 2 * (count / 2 - turn) - 1 : 2 * (turn - count / 2);
}

static bool account(Machine *machine, const Workgroup *w, Error *err) {
    machine->steps += w->steps;
    if (machine->steps > BUDGETS_PER_RUN * machine->budget || machine->now > INT32_MAX)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "too long to simulate: a run may take %" PRIu64 " steps",
                    BUDGETS_PER_RUN * machine->budget);
    return true;
}

static bool run_workgroups(Dispatch *dispatch, Workgroup **running, Workgroup **stalled) {
    uint64_t count = (uint64_t)dispatch->groups[0] * dispatch->groups[1] * dispatch->groups[2];
    static const uint32_t ATOMICS_TO_STALL[GROUP_ORDERS] = {
        [GROUPS_RISING] = 1, [GROUPS_SCATTERED] = 2};
    dispatch->atomics_to_stall = count > 1 ? ATOMICS_TO_STALL[dispatch->schedule.order] : 0;
    for (uint64_t turn = 0; turn < count; turn++) {
        if (!*running && !(*running = workgroup_create(dispatch)))
            return false;
        if (!workgroup_start(*running, workgroup_at(dispatch->schedule.order, turn, count)) ||
            !workgroup_run(*running) || !account(dispatch->machine, *running, dispatch->err))
            return false;
        if ((*running)->stalls) {
            *stalled = *running;
            *running = NULL;
        }
    }
    return !*stalled || workgroup_run(*stalled);
}

static bool run_shader(Machine *machine, uint32_t index, Schedule schedule, Error *err) {
    const Pass *pass = &machine->bundle->passes[index];
    Dispatch dispatch = {.machine = machine,
                         .pass = index,
                         .code = machine->codes[index],
                         .schedule = schedule,
                         .push = {.name = "push",
                                  .size = pass->push_words * sizeof *pass->push,
                                  .bytes = (uint8_t *)pass->push},
                         .err = err};
    map_lanes(&dispatch, index < schedule.shuffled);
    machine->now++;
    for (uint32_t i = 0; i < machine->bundle->buffer_count; i++) {
        machine->buffers[i].since = machine->now;
        machine->buffers[i].kinds = 0;
    }
    Workgroup *running = NULL, *stalled = NULL;
    bool ok = read_groups(&dispatch, pass) && run_workgroups(&dispatch, &running, &stalled);
    workgroup_free(running);
    workgroup_free(stalled);
    arena_free(&dispatch.arena);
    return ok;
}

bool dispatch_all(Machine *machine, Schedule schedule, Error *err) {
    machine->steps = 0;
    for (uint32_t i = 0; i < machine->bundle->pass_count; i++) {
        const Pass *pass = &machine->bundle->passes[i];
        Memory *to = &machine->buffers[pass->to.buffer];
        bool ok = true;
        if (pass->kind == PASS_FILL)
            memory_fill(to, pass->to.offset, pass->to.size, pass->value);
        else if (pass->kind == PASS_COPY)
            ok = memory_copy(to, pass->to.offset, &machine->buffers[pass->from.buffer],
                             pass->from.offset, pass->from.size, err);
        else
            ok = run_shader(machine, i, schedule, err);
        if (!ok)
            return FAIL_IN(err, "pass '%s'", pass->name);
    }
    return true;
}
