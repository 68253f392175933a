/* Gives a workgroup its registers, built-ins and memory. */
#include "device/simulator/workgroup.h"

#include <string.h>

static void bind(Workgroup *w, size_t index) {
    const Region *region = &w->code->regions.items[index];
    const Machine *machine = w->dispatch->machine;
    Window *window = &w->windows[index];
    if (region->kind == REGION_SHARED) {
        w->shared[index] =
            (Memory){.name = region->name, .size = region->bytes, .is_shared = true, .grain = 2};
        *window = (Window){&w->shared[index], 0, region->bytes, true};
    } else if (region->kind == REGION_PUSH) {
        *window = (Window){&w->dispatch->push, 0, w->dispatch->push.size, false};
    } else {
        Range range = region_range(&machine->bundle->passes[w->dispatch->pass], region);
        *window = (Window){&machine->buffers[range.buffer], range.offset, range.size, false};
    }
}

Workgroup *workgroup_create(Dispatch *dispatch) {
    Arena *arena = &dispatch->arena;
    const Code *code = dispatch->code;
    size_t regions = code->regions.count;
    Workgroup *w = arena_allocate(arena, 1, sizeof *w);
    w->dispatch = dispatch;
    w->code = code;
    w->windows = arena_allocate(arena, regions, sizeof *w->windows);
    w->shared = arena_allocate(arena, regions, sizeof *w->shared);
    if (!registers_create(&w->registers, arena, code, dispatch->pass, dispatch->err))
        return NULL;
    for (size_t i = 0; i < regions; i++)
        bind(w, i);
    for (size_t i = 0; i < regions; i++)
        for (size_t k = 0; k < regions; k++)
            w->windows[i].can_race |=
                w->windows[i].memory == w->windows[k].memory && code->regions.items[k].written;
    return w;
}

void workgroup_free(Workgroup *w) {
    for (size_t i = 0; w && i < w->code->regions.count; i++)
        memory_free(&w->shared[i]);
}

static uint32_t coordinate(uint64_t index, const uint32_t size[3], uint32_t axis) {
    for (uint32_t i = 0; i < axis; i++)
        index /= size[i];
    return (uint32_t)(index % size[axis]);
}

/* One word of a mask of the lanes below `end`. */
static uint32_t lanes_below(uint32_t end, uint32_t word) {
    return end > 32 * word ? (uint32_t)low_bits(end - 32 * word) : 0;
}

static uint32_t built_in_value(const Workgroup *w, SpvBuiltIn built_in, uint32_t part,
                               uint32_t lane) {
    const Dispatch *dispatch = w->dispatch;
    const uint32_t *size = w->code->shader->workgroup;
    uint32_t local = dispatch->local_index[lane], subgroup = w->code->subgroup;
    uint32_t own = lane & (subgroup - 1);
    switch (built_in) {
    case SpvBuiltInNumWorkgroups:
        return dispatch->groups[part];
    case SpvBuiltInWorkgroupSize:
        return size[part];
    case SpvBuiltInWorkgroupId:
        return w->id[part];
    case SpvBuiltInLocalInvocationId:
        return coordinate(local, size, part);
    case SpvBuiltInGlobalInvocationId:
        return w->id[part] * size[part] + coordinate(local, size, part);
    case SpvBuiltInLocalInvocationIndex:
        return local;
    case SpvBuiltInNumSubgroups:
        return (uint32_t)divide_up(w->code->lanes, subgroup);
    case SpvBuiltInSubgroupId:
        return lane / subgroup;
    case SpvBuiltInSubgroupLocalInvocationId:
        return own;
    case SpvBuiltInSubgroupEqMask:
        return lanes_below(own + 1, part) ^ lanes_below(own, part);
    case SpvBuiltInSubgroupGeMask:
        return lanes_below(subgroup, part) ^ lanes_below(own, part);
    case SpvBuiltInSubgroupGtMask:
        return lanes_below(subgroup, part) ^ lanes_below(own + 1, part);
    case SpvBuiltInSubgroupLeMask:
        return lanes_below(own + 1, part);
    case SpvBuiltInSubgroupLtMask:
        return lanes_below(own, part);
    default:
        return subgroup;
    }
}

static bool is_alike_in_lanes(const Workgroup *w, SpvBuiltIn built_in, uint32_t part) {
    if (built_in == SpvBuiltInLocalInvocationId || built_in == SpvBuiltInGlobalInvocationId)
        return w->code->shader->workgroup[part] == 1;
    return built_in <= SpvBuiltInWorkgroupId || built_in == SpvBuiltInSubgroupSize ||
           built_in == SpvBuiltInNumSubgroups;
}

static void start_local(Workgroup *w, const Local *local) {
    Registers *r = &w->registers;
    if (local->is_built_in && w->started && local->built_in != SpvBuiltInWorkgroupId &&
        local->built_in != SpvBuiltInGlobalInvocationId)
        return;
    for (uint32_t i = 0; i < local->count; i++) {
        if (local->initial) {
            *register_write(r, local->first + i, true, false) =
                *register_read(r, local->initial[i], true);
        } else if (local->is_built_in) {
            bool uniform = is_alike_in_lanes(w, local->built_in, i);
            uint64_t *values = register_write(r, local->first + i, uniform, false);
            for (uint32_t lane = 0; lane < (uniform ? 1 : r->lanes); lane++)
                values[lane] = built_in_value(w, local->built_in, i, lane);
        } else {
            register_unset(r, local->first + i);
        }
    }
}

static bool start_shared(Workgroup *w, Memory *memory, bool zeroed) {
    if (!memory->bytes && !memory_reset(memory, w->dispatch->err))
        return false;
    memset(memory->bytes, 0, memory->size);
    memset(memory->defined, zeroed ? UINT8_MAX : 0, memory->size);
    if (memory->origins)
        memset(memory->origins, 0, memory->size / sizeof(uint32_t) * sizeof(Origin));
    memory->since = w->started;
    memory->kinds = 0;
    return true;
}

bool workgroup_start(Workgroup *w, uint64_t index) {
    const Code *code = w->code;
    w->index = index;
    for (uint32_t axis = 0; axis < 3; axis++)
        w->id[axis] = coordinate(index, w->dispatch->groups, axis);
    registers_restart(&w->registers);
    LIST_EACH(local, code->locals)
        start_local(w, local);
    w->op = code->ops.items;
    w->steps = w->idle_polls = w->slept_at = 0;
    w->is_split = false;
    w->started = w->stalled = ++w->dispatch->machine->now;
    if (w->has_knowledge)
        memset(w->knowledge, 0, code->lanes * sizeof *w->knowledge);
    w->has_knowledge = false;
    for (size_t i = 0; i < code->regions.count; i++)
        if (w->shared[i].is_shared &&
            !start_shared(w, &w->shared[i], code->regions.items[i].zeroed))
            return false;
    return true;
}
