/* Finds data races: two accesses to one place by different invocations, not both reads and not both
 * atomic, of which neither happens before the other.
 *
 * A race is reported only between two accesses that were really made, and every shortcut here
 * orders more than Vulkan does, never less. In place of vector clocks, acquiring a release orders
 * all that ran before that release; a fence by one lane counts for all at the next barrier; and
 * two stores of one value, which no device can turn into another, do not race. */
#include "device/simulator/workgroup.h"

#define BIT(kind) (1U << ACCESS_##kind)

/* Other than between plain stores. */
static const unsigned CONFLICTS[] = {
    [ACCESS_READ] = BIT(WRITE) | BIT(ATOMIC_WRITE),
    [ACCESS_WRITE] = BIT(READ) | BIT(ATOMIC_READ) | BIT(ATOMIC_WRITE),
    [ACCESS_ATOMIC_READ] = BIT(WRITE),
    [ACCESS_ATOMIC_WRITE] = BIT(READ) | BIT(WRITE),
};

typedef enum { ORDERED, IN_SUBGROUP, IN_WORKGROUP, ACROSS_WORKGROUPS } Distance;

static bool is_read(AccessKind kind) {
    return kind == ACCESS_READ || kind == ACCESS_ATOMIC_READ;
}

/* A read has its value by the next barrier, whichever memory the barrier names. */
static inline uint32_t settled_time(const Settled *settled, const Memory *memory, AccessKind kind) {
    if (is_read(kind))
        return settled->reads;
    return memory->is_shared ? settled->shared_writes : settled->buffer_writes;
}

/* Another workgroup's write may stay in a cache unless both accesses are coherent. */
static bool is_acquired(const Workgroup *w, Access earlier, AccessKind kind, uint32_t lane) {
    return earlier.time < w->knowledge[lane].acquired.far &&
           (is_read(kind) || (w->op->coherent && op_of(w, earlier)->coherent));
}

/* How far an earlier access of this kind is from being ordered before the lane's next. */
static inline Distance distance(const Workgroup *w, const Memory *memory, Access earlier,
                                AccessKind kind, uint32_t lane) {
    uint32_t time = earlier.time, earlier_lane = earlier.who % CODE_MOST_LANES;
    if (time < memory->since)
        return ORDERED;
    if (time < w->resumed && (time < w->started || time >= w->stalled))
        return is_acquired(w, earlier, kind, lane) ? ORDERED : ACROSS_WORKGROUPS;
    if (earlier_lane == lane || time < settled_time(&w->settled, memory, kind) ||
        (w->has_knowledge && time < w->knowledge[lane].acquired.near))
        return ORDERED;
    uint32_t subgroup = w->code->subgroup;
    if ((earlier_lane ^ lane) >= subgroup)
        return IN_WORKGROUP;
    const Settled *own = &w->settled_in_subgroup[(lane & ~(subgroup - 1)) / LEAST_SUBGROUP];
    return time < settled_time(own, memory, kind) ? ORDERED : IN_SUBGROUP;
}

static bool start_watching(Memory *memory, AccessKind kind, Error *err) {
    memory->kinds |= 1U << kind;
    if (!memory->witnesses[kind])
        memory->witnesses[kind] =
            allocate_sparse((memory->size >> memory->grain) + 1, sizeof(Witnesses), err);
    return memory->witnesses[kind] != NULL;
}

/* Accesses before this time are ordered for every lane. Most are, so it is asked first. */
static uint32_t recent_time(const Workgroup *w, const Memory *memory, AccessKind kind) {
    return MAX(memory->since, memory->is_shared ? settled_time(&w->settled, memory, kind) : 0);
}

static bool check_cell(Workgroup *w, const Memory *memory, const Touch *touch,
                       const Witnesses *seen, AccessKind kind) {
    if (distance(w, memory, seen->latest, kind, touch->lane))
        return found_race(w, memory, touch, seen->latest, kind);
    return !distance(w, memory, seen->other, kind, touch->lane) ||
           found_race(w, memory, touch, seen->other, kind);
}

static bool check_against(Workgroup *w, const Touches *t, uint32_t part, AccessKind kind) {
    const Witnesses *cells = t->memory->witnesses[kind] + part;
    uint32_t recent = recent_time(w, t->memory, kind), grain = t->memory->grain;
    for (const Touch *touch = t->at, *end = touch + t->count; touch < end; touch++) {
        const Witnesses *seen = &cells[touch->address >> grain];
        if (seen->latest.time >= recent && !check_cell(w, t->memory, touch, seen, kind))
            return false;
    }
    return true;
}

/* Also checks plain stores against each other, since lanes of this one may meet. */
static bool record(Workgroup *w, const Touches *t, uint32_t part) {
    const Memory *memory = t->memory;
    AccessKind kind = t->kind;
    Witnesses *cells = memory->witnesses[kind] + part;
    uint32_t recent = recent_time(w, memory, kind), grain = memory->grain;
    uint32_t now = w->dispatch->machine->now, op = op_index(w) * CODE_MOST_LANES;
    uint32_t subgroup = w->code->subgroup;
    for (const Touch *touch = t->at, *end = touch + t->count; touch < end; touch++) {
        Witnesses *own = &cells[touch->address >> grain];
        uint32_t lane = touch->lane;
        if (own->latest.time >= recent) {
            if (kind == ACCESS_WRITE && !touch->repeats && !check_cell(w, memory, touch, own, kind))
                return false;
            bool is_far_enough =
                own->other.time == now && (own->other.who % CODE_MOST_LANES ^ lane) >= subgroup;
            Distance latest =
                is_far_enough ? ORDERED : distance(w, memory, own->latest, kind, lane);
            if (latest && latest >= distance(w, memory, own->other, kind, lane))
                own->other = own->latest;
        }
        own->latest = (Access){now, op + lane};
    }
    return true;
}

bool race_check(Workgroup *w, const Touches *t) {
    Memory *memory = t->memory;
    unsigned conflicts = memory->kinds & CONFLICTS[t->kind];
    if (!start_watching(memory, t->kind, w->dispatch->err))
        return false;
    for (uint32_t part = 0; part < MAX(t->size >> memory->grain, 1); part++) {
        for (AccessKind kind = 0; kind < ACCESS_KINDS; kind++)
            if (conflicts >> kind & 1 && !check_against(w, t, part, kind))
                return false;
        if (!record(w, t, part))
            return false;
    }
    return true;
}

static void raise_to(Horizon *horizon, Horizon other) {
    horizon->near = MAX(horizon->near, other.near);
    horizon->far = MAX(horizon->far, other.far);
}

/* An atomic sees what earlier ones on its word published, and publishes its own lane's release. */
bool race_exchange(Workgroup *w, Memory *memory, const Touch *touch) {
    Knowledge *own = &w->knowledge[touch->lane];
    bool publishes = touch->kind == ACCESS_ATOMIC_WRITE && own->released.near;
    if (publishes && !memory->released)
        memory->released = allocate_sparse(divide_up(memory->size, sizeof(uint32_t)),
                                           sizeof(Horizon), w->dispatch->err);
    if (!memory->released)
        return !publishes;
    Horizon *word = &memory->released[touch->address / sizeof(uint32_t)];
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
    LANES_EACH(lane, w->registers.active) {
        Knowledge *own = &w->knowledge[lane];
        if (releases)
            raise_to(&own->released, (Horizon){now, is_far ? now : 0});
        if (fence & FENCE_ACQUIRE)
            raise_to(&own->acquired, (Horizon){own->seen.near, is_far ? own->seen.far : 0});
    }
}

static void pool_knowledge(Workgroup *w) {
    Knowledge all = {0};
    LANES_EACH(lane, w->registers.active) {
        raise_to(&all.released, w->knowledge[lane].released);
        raise_to(&all.seen, w->knowledge[lane].seen);
        raise_to(&all.acquired, w->knowledge[lane].acquired);
    }
    LANES_EACH(lane, w->registers.active)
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
    LANES_EACH(lane, w->registers.active)
    w->settled_in_subgroup[(lane & ~(w->code->subgroup - 1)) / LEAST_SUBGROUP] = w->fenced;
}
