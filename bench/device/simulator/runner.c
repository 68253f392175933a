/* Gives each of a proof's runs another schedule, and traces a failure to its cause. */
#include "device/simulator.h"
#include "device/simulator/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Runner base;
    Machine *machine;
    Schedule schedule; /* of the last run */
    bool is_poisoned, is_variant;
} Simulation;

static Simulation *self_of(Runner *runner) {
    return (Simulation *)runner;
}

static bool poison(Runner *runner, Error *err) {
    self_of(runner)->is_poisoned = true;
    return machine_poison(self_of(runner)->machine, err);
}

static bool load(Runner *runner, const Scene *input, uint32_t frame, Error *err) {
    Machine *machine = self_of(runner)->machine;
    self_of(runner)->is_variant = input->is_variant;
    self_of(runner)->schedule.allows_races = input == runner->scene->variants[VARIANT_HOSTILE];
    for (uint32_t i = 0; i < input->buffer_count; i++)
        if (input->buffers[i].role == ROLE_INPUT &&
            !memory_set(&machine->buffers[i], scene_data(input, i, frame), machine->written[i],
                        err))
            return false;
    return true;
}

static bool read_buffer(Runner *runner, uint32_t buffer, void *into, Error *err) {
    (void)err;
    memory_read(&self_of(runner)->machine->buffers[buffer], POISON, into);
    return true;
}

static bool intact(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err) {
    (void)err;
    const Memory *memory = &self_of(runner)->machine->buffers[buffer];
    *same = memory->is_borrowed ||
            memcmp(memory->bytes, scene_data(runner->scene, buffer, frame), memory->size) == 0;
    return true;
}

/* Runs the last frame again, with the lanes of only the first passes shuffled. Without an `output`
 * to check, a run is right if it has no finding. */
static bool is_right_with(Simulation *self, uint32_t end, const Output *output) {
    Error unused;
    Schedule schedule = self->schedule;
    schedule.shuffled = end;
    if (!machine_poison(self->machine, &unused) || !dispatch_all(self->machine, schedule, &unused))
        return false;
    if (!output)
        return true;
    Arena arena = {0};
    Output again = *output;
    bool right = scene_allocate_output(self->base.scene, &arena, &again, &unused);
    for (uint32_t i = 0; right && i < self->base.scene->buffer_count; i++)
        if (again.buffers[i])
            read_buffer(&self->base, i, again.buffers[i], &unused);
    right = right && output->input->problem->check(output->input, &again, &unused);
    arena_free(&arena);
    return right;
}

/* The checker's own guess would mislead. */
static void drop_guess(Error *err) {
    char *guess = strstr(err->text, "; likely cause");
    if (guess)
        *guess = '\0';
}

static void blame_lanes(Simulation *self, const Output *output, Error *err) {
    const Bundle *bundle = self->machine->bundle;
    bool has_subgroups = bundle->features & FEATURES_SUBGROUP;
    if (err->kind != ERROR_WRONG || !self->schedule.shuffled || !has_subgroups ||
        !is_right_with(self, 0, output))
        return;
    for (uint32_t i = 0; i < bundle->pass_count; i++) {
        const Code *code = self->machine->codes[i];
        if (!code || !code->subgroup_site.word || is_right_with(self, i + 1, output))
            continue;
        Arena arena = {0};
        drop_guess(err);
        error_prefix(err,
                     "pass '%s' relies on how lanes map to local indices, which no device promises "
                     "(it uses subgroups from %s on). With another mapping",
                     bundle->passes[i].name, code_place(&arena, code, code->subgroup_site));
        arena_free(&arena);
        return;
    }
}

/* Where workgroups might wait for each other, every order is tried, and the next one's output kept.
 * Lanes follow local indices only after the poison, so a proof checks both ways. */
static bool run(Runner *runner, Error *err) {
    Simulation *self = self_of(runner);
    Machine *machine = self->machine;
    bool is_own = !self->is_variant && !self->is_poisoned;
    GroupOrder last = (self->schedule.order + 1) % GROUP_ORDERS;
    self->schedule.shuffled = self->is_poisoned ? 0 : machine->bundle->pass_count;
    uint32_t earlier = machine->polls && is_own ? GROUP_ORDERS - 1 : 0;
    self->is_poisoned = false;
    for (uint32_t left = earlier + 1; left-- > 0;) {
        self->schedule.order = (last + left) % GROUP_ORDERS;
        if (!dispatch_all(machine, self->schedule, err)) {
            blame_lanes(self, NULL, err);
            return false;
        }
    }
    return true;
}

static void explain(Runner *runner, const Output *output, Error *err) {
    Simulation *self = self_of(runner);
    for (uint32_t i = 0; i < runner->scene->buffer_count; i++) {
        const Memory *memory = &self->machine->buffers[i];
        uint64_t word = memory_first_guess(memory);
        if (!output->buffers[i] || word == memory->size / sizeof(uint32_t))
            continue;
        Arena arena = {0};
        drop_guess(err);
        error_prefix(err,
                     "an undefined value decides an output: word %" PRIu64
                     " of '%s' has it from %s. With another value there",
                     word, memory->name,
                     machine_origin(&arena, self->machine, memory->origins[word]));
        arena_free(&arena);
        return;
    }
    blame_lanes(self, output, err);
}

bool simulator_would_hang(const Runner *runner) {
    return ((const Simulation *)runner)->machine->would_hang;
}

static void destroy(Runner *runner) {
    machine_destroy(&self_of(runner)->machine);
    free(runner);
}

Runner *simulator_runner(const Scene *scene, const Bundle *bundle, const Limits *limits,
                         Error *err) {
    Machine *machine = machine_create(bundle, limits, err);
    if (!machine)
        return NULL;
    Simulation *self = allocate(1, sizeof *self);
    self->machine = machine;
    self->schedule.order = GROUP_ORDERS - 1;
    self->base = (Runner){.scene = scene,
                          .sees_strays = true,
                          .scratch_bytes = bundle_bytes(bundle, ROLE_SCRATCH),
                          .poison = poison,
                          .load = load,
                          .run = run,
                          .read = read_buffer,
                          .intact = intact,
                          .explain = explain,
                          .destroy = destroy};
    return &self->base;
}
