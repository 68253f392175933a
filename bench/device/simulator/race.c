/* Finds data races: two accesses to one place by different invocations, not both reads and not both
 * atomic, of which neither happens before the other.
 *
 * A race is reported only between two accesses that were really made, and every shortcut here
 * orders more than Vulkan does, never less. In place of vector clocks, acquiring a release orders
 * all that ran before that release; and a fence by one lane counts for all at the next barrier. */
#include "device/simulator/workgroup.h"

#define BIT(kind) (1U << ACCESS_##kind)

static const unsigned CONFLICTS[] = {
    [ACCESS_READ] = BIT(WRITE) | BIT(ATOMIC_WRITE),
    [ACCESS_WRITE] = BIT(READ) | BIT(WRITE) | BIT(ATOMIC_READ) | BIT(ATOMIC_WRITE),
    [ACCESS_ATOMIC_READ] = BIT(WRITE),
    [ACCESS_ATOMIC_WRITE] = BIT(READ) | BIT(WRITE),
};

typedef enum { ORDERED, IN_SUBGROUP, IN_WORKGROUP, ACROSS_WORKGROUPS } Distance;

/* A read has its value by the next barrier, whichever memory the barrier names. */
static inline uint32_t settled_time(const Settled *settled, const Memory *memory, AccessKind kind) {
    if (kind == ACCESS_READ || kind == ACCESS_ATOMIC_READ)
        return settled->reads;
    return memory->is_shared ? settled->shared_writes : settled->buffer_writes;
}

/* How far an earlier access of this kind is from being ordered before the lane's next. */
static inline Distance distance(const Workgroup *w, const Memory *memory, Access earlier,
                                AccessKind kind, uint32_t lane) {
    uint32_t time = earlier.time;
    if (time < memory->since)
        return ORDERED;
    if (time < w->resumed && (time < w->started || time >= w->stalled))
        return time < w->knowledge[lane].acquired.far ? ORDERED : ACROSS_WORKGROUPS;
    if (earlier.lane == lane || time < settled_time(&w->settled, memory, kind) ||
        (w->has_knowledge && time < w->knowledge[lane].acquired.near))
        return ORDERED;
    uint32_t subgroup = w->code->subgroup;
    if ((earlier.lane ^ lane) >= subgroup)
        return IN_WORKGROUP;
    const Settled *own = &w->settled_in_subgroup[(lane & ~(subgroup - 1)) / LEAST_SUBGROUP];
    return time < settled_time(own, memory, kind) ? ORDERED : IN_SUBGROUP;
}

bool race_prepare(Workgroup *w, Memory *memory, AccessKind kind) {
    memory->kinds |= 1U << kind;
    if (!memory->witnesses[kind])
        memory->witnesses[kind] =
            allocate_data((memory->size >> memory->grain) + 1, sizeof(Witnesses), w->dispatch->err);
    return memory->witnesses[kind] != NULL;
}

bool race_check(Workgroup *w, Memory *memory, uint64_t address, uint32_t lane, AccessKind kind,
                bool repeats) {
    uint64_t cell = address >> memory->grain;
    unsigned conflicts = memory->kinds & CONFLICTS[kind] & ~(repeats ? BIT(WRITE) : 0);
    for (; conflicts; conflicts &= conflicts - 1) {
        AccessKind other = (AccessKind)__builtin_ctz(conflicts);
        const Witnesses *seen = &memory->witnesses[other][cell];
        if (distance(w, memory, seen->latest, other, lane))
            return found_race(w, memory, address, lane, kind, seen->latest, other);
        if (distance(w, memory, seen->other, other, lane))
            return found_race(w, memory, address, lane, kind, seen->other, other);
    }
    Witnesses *own = &memory->witnesses[kind][cell];
    Distance latest = distance(w, memory, own->latest, kind, lane);
    if (latest && latest >= distance(w, memory, own->other, kind, lane))
        own->other = own->latest;
    own->latest = (Access){w->dispatch->machine->now, op_index(w), lane};
    return true;
}

static void raise_to(Horizon *horizon, Horizon other) {
    horizon->near = MAX(horizon->near, other.near);
    horizon->far = MAX(horizon->far, other.far);
}

/* An atomic sees what earlier ones on its word published, and publishes its own lane's release. */
bool race_exchange(Workgroup *w, Memory *memory, uint64_t address, uint32_t lane, bool writes) {
    Knowledge *own = &w->knowledge[lane];
    bool publishes = writes && w->has_knowledge && own->released.near;
    if (publishes && !memory->released)
        memory->released = allocate_data(divide_up(memory->size, sizeof(uint32_t)), sizeof(Horizon),
                                         w->dispatch->err);
    if (!memory->released)
        return !publishes;
    Horizon *word = &memory->released[address / sizeof(uint32_t)];
    raise_to(&own->seen, *word);
    w->has_knowledge = true;
    if (publishes)
        raise_to(word, own->released);
    return true;
}

void run_fence(Workgroup *w) {
    uint32_t fence = w->op->fence, now = ++w->dispatch->machine->now;
    bool releases = fence & FENCE_RELEASE, is_far = fence & FENCE_BUFFERS && fence & FENCE_DEVICE;
    if (releases && fence & FENCE_SHARED)
        w->fenced.shared_writes = now;
    if (releases && fence & FENCE_BUFFERS)
        w->fenced.buffer_writes = now;
    if (fence & FENCE_IN_BARRIER && !is_far)
        return; /* the barrier itself orders more */
    w->has_knowledge = true;
    LANES_EACH(lane, w->active) {
        Knowledge *own = &w->knowledge[lane];
        if (releases)
            raise_to(&own->released, (Horizon){now, is_far ? now : 0});
        if (fence & FENCE_ACQUIRE)
            raise_to(&own->acquired, (Horizon){own->seen.near, is_far ? own->seen.far : 0});
    }
}

static void pool_knowledge(Workgroup *w) {
    Knowledge all = {0};
    LANES_EACH(lane, w->active) {
        raise_to(&all.released, w->knowledge[lane].released);
        raise_to(&all.seen, w->knowledge[lane].seen);
        raise_to(&all.acquired, w->knowledge[lane].acquired);
    }
    LANES_EACH(lane, w->active)
    w->knowledge[lane] = all;
}

void run_barrier(Workgroup *w) {
    w->fenced.reads = ++w->dispatch->machine->now;
    if (w->has_knowledge)
        pool_knowledge(w);
    if (w->op->scope != SpvScopeSubgroup) {
        w->settled = w->fenced;
        return;
    }
    LANES_EACH(lane, w->active)
    w->settled_in_subgroup[(lane & ~(w->code->subgroup - 1)) / LEAST_SUBGROUP] = w->fenced;
}
