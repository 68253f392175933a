/* Which configurations run, and in what order. */
#include "sweep/sweep.h"

#include "base/hash.h"

#include <stdlib.h>

void sweep_shard(Sweep *sweep, uint64_t index, uint64_t count) {
    size_t kept = 0;
    for (size_t i = index; i < sweep->count; i += count)
        sweep->configs[kept++] = sweep->configs[i];
    sweep->count = kept;
}

typedef struct {
    uint64_t group, place;
    Config config;
} Ticket;

static int compare_tickets(const void *left, const void *right) {
    const Ticket *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void sweep_shuffle(Sweep *sweep, uint64_t seed) {
    Ticket *tickets = allocate(sweep->count, sizeof *tickets);
    for (size_t i = 0; i < sweep->count; i++) {
        const Config *config = &sweep->configs[i];
        tickets[i] =
            (Ticket){hash_text(seed, config->group), hash_text(seed, config->name), *config};
    }
    qsort(tickets, sweep->count, sizeof *tickets, compare_tickets);
    for (size_t i = 0; i < sweep->count; i++)
        sweep->configs[i] = tickets[i].config;
    free(tickets);
}
