/* Keeps the device busy: later configurations compile, and the last one's output is checked, on
 * other threads while the current one is measured. */
#include "run/worker.h"

#include "base/json.h"
#include "platform/process.h"
#include "platform/system.h"
#include "run/trial.h"

#include <stdlib.h>
#include <string.h>

/* The simulator's work for a configuration whose scene is not loaded yet. */
typedef struct {
    const Sanitizer *sanitizer;
    const Config *config;
    Thread *thread;
} Scout;

typedef struct {
    FILE *parent;
    const Assignment *assignment;
    Group group;
    Trial *trials; /* one for each pending configuration */
    Scout *scouts; /* likewise */
    size_t started, scouted;
    Trial *checking; /* its thread checks the last output, and then sends the row */
} Worker;

json_t *error_message(const Error *err) {
    return json_pack("{s:o, s:i}", "error", json_text(err->text), "kind", (int)err->kind);
}

static void send_row(const Worker *worker, Trial *trial) {
    child_send(worker->parent,
               json_pack("{s:o, s:I}", "row", trial_row(trial), "index", (json_int_t)trial->index));
}

/* The row goes at once, since the next configuration may never end. */
static void check_and_send(void *context) {
    const Worker *worker = context;
    trial_check(worker->checking);
    send_row(worker, worker->checking);
}

static void finish_checking(Worker *worker) {
    if (!worker->checking)
        return;
    thread_join(&worker->checking->thread);
    trial_free(worker->checking);
    worker->checking = NULL;
}

static void announce(Worker *worker, const char *what, const Trial *trial) {
    child_send(worker->parent,
               json_pack("{s:I, s:s}", what, (json_int_t)trial->index, "key", trial->key));
}

static void start_up_to(Worker *worker, size_t end) {
    for (; worker->started < end; worker->started++) {
        Trial *trial = &worker->trials[worker->started];
        trial->thread = thread_start(trial_prepare, trial);
    }
}

static const Config *config_at(const Worker *worker, size_t position) {
    return &worker->assignment->params->sweep.configs[worker->assignment->pending[position]];
}

static void scout(void *context) {
    const Scout *self = context;
    sanitize_ahead(self->sanitizer, self->config);
}

/* Otherwise the device would wait for the simulator at the start of every scene. A resumed run may
 * need none of this work. */
static void scout_up_to(Worker *worker, size_t first, size_t end) {
    const RunParams *params = worker->assignment->params;
    if (!params->sanitize || json_object_size(params->finished) ||
        worker->group.meter->device->ability == DEVICE_DECLINES)
        return;
    for (worker->scouted = MAX(worker->scouted, first); worker->scouted < end; worker->scouted++) {
        Scout *own = &worker->scouts[worker->scouted];
        *own = (Scout){&worker->group.sanitizer, config_at(worker, worker->scouted), NULL};
        if (own->config->method->kind == METHOD_PLAN && !own->config->limits.checks_shaders)
            own->thread = thread_start(scout, own);
    }
}

/* Other threads would disturb a time that is taken on the host's cores. */
static void quieten(Worker *worker, size_t position) {
    finish_checking(worker);
    for (size_t i = position; i < worker->started; i++)
        thread_join(&worker->trials[i].thread);
    for (size_t i = position; i < worker->scouted; i++)
        thread_join(&worker->scouts[i].thread);
}

static void report_canary(Worker *worker) {
    json_t *facts = json_pack("{s:I}", "peak_memory_bytes", (json_int_t)system_peak_memory_bytes());
    if (worker->group.meter->canary.runner)
        json_object_set_new(facts, "canary", steady_to_json(&worker->group.meter->steady));
    child_send(worker->parent, json_pack("{s:o}", "facts", facts));
}

static void await_preparation(Worker *worker, size_t position, size_t group_end) {
    Trial *trial = &worker->trials[position];
    if (position < worker->assignment->solitary) {
        announce(worker, "begin", trial);
        trial_plan(trial);
        announce(worker, "begin", trial);
        trial_build(trial);
        worker->started = position + 1;
        return;
    }
    size_t ahead = MIN(system_cpu_count(), MOST_IN_FLIGHT - 1);
    start_up_to(worker, MIN(position + ahead, group_end));
    scout_up_to(worker, group_end, MIN(position + ahead, worker->assignment->count));
    thread_join(&worker->scouts[position].thread);
    thread_join(&trial->thread);
    announce(worker, "begin", trial);
}

/* False once the device is lost. */
static bool run_trial(Worker *worker, size_t position, size_t group_end) {
    Trial *trial = &worker->trials[position];
    await_preparation(worker, position, group_end);
    if (trial->skipped) {
        announce(worker, "skip", trial);
        trial_free(trial);
        return true;
    }
    bool on_host = worker->group.meter->device->limits.cpu || trial_is_host_timed(trial);
    if (on_host && worker->group.params->timed)
        quieten(worker, position);
    bool awaits_check = trial_measure(trial);
    finish_checking(worker);
    if (awaits_check) {
        worker->checking = trial;
        group_swap_outputs(&worker->group);
        trial->thread = thread_start(check_and_send, worker);
        if (position < worker->assignment->solitary)
            finish_checking(worker);
        return true;
    }
    bool lost = trial->error.kind == ERROR_LOST;
    send_row(worker, trial);
    trial_free(trial);
    return !lost;
}

/* Runs the configurations from `*position` on that share one input. */
static bool run_group(Worker *worker, size_t *position) {
    const Assignment *assignment = worker->assignment;
    const Config *first = config_at(worker, *position);
    size_t end = *position;
    for (; end < assignment->count && strcmp(config_at(worker, end)->group, first->group) == 0;
         end++)
        worker->trials[end] = (Trial){.group = &worker->group,
                                      .config = config_at(worker, end),
                                      .index = assignment->pending[end]};
    announce(worker, "begin", &worker->trials[*position]);
    group_load(&worker->group, first);
    for (; *position < end; ++*position)
        if (!run_trial(worker, *position, end))
            return false;
    finish_checking(worker);
    group_unload(&worker->group);
    report_canary(worker);
    return true;
}

bool worker_main(FILE *parent, void *context) {
    const Assignment *assignment = context;
    Error err;
    Worker worker = {.parent = parent, .assignment = assignment};
    if (!group_open(&worker.group, assignment->params, &err)) {
        child_send(parent, error_message(&err));
        return false;
    }
    child_send(parent,
               json_pack("{s:{s:O*}}", "facts", "calibration", worker.group.meter->calibration));
    worker.trials = allocate(assignment->count, sizeof *worker.trials);
    worker.scouts = allocate(assignment->count, sizeof *worker.scouts);
    for (size_t position = 0; position < assignment->count;)
        if (!run_group(&worker, &position)) {
            child_send(parent, json_pack("{s:b}", "lost", true));
            return false; /* NOLINT(clang-analyzer-unix.Malloc): threads still use the trials */
        }
    free(worker.trials);
    free(worker.scouts);
    group_close(&worker.group);
    return true;
}
