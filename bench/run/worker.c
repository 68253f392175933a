/* Keeps the device busy: later configurations compile, and the last one's output is checked, on
 * other threads while the current one is measured. */
#include "run/worker.h"

#include "base/json.h"
#include "platform/process.h"
#include "platform/system.h"
#include "run/scouts.h"
#include "run/trial.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    FILE *parent;
    const Assignment *assignment;
    Group group;
    Trial *trials; /* one for each pending configuration */
    Scouts scouts;
    size_t started;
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

/* Other threads would disturb a time that is taken on the host's cores. */
static void quieten(Worker *worker, size_t position) {
    finish_checking(worker);
    for (size_t i = position; i < worker->started; i++)
        thread_join(&worker->trials[i].thread);
    scouts_recall(&worker->scouts);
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
    if (!trial_is_host_timed(trial))
        scouts_send(&worker->scouts, worker->started, group_end);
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
    group_load(&worker->group, first, scouts_take_scene(&worker->scouts));
    for (; *position < end; ++*position)
        if (!run_trial(worker, *position, end))
            return false;
    finish_checking(worker);
    group_unload(&worker->group);
    if (*position >= worker->scouts.end) {
        scouts_recall(&worker->scouts);
        group_trim(&worker->group);
    }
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
    worker.scouts = (Scouts){
        .group = &worker.group, .pending = assignment->pending, .count = assignment->count};
    for (size_t position = 0; position < assignment->count;)
        if (!run_group(&worker, &position)) {
            child_send(parent, json_pack("{s:b}", "lost", true));
            return false; /* NOLINT(clang-analyzer-unix.Malloc): threads still use the trials */
        }
    free(worker.trials);

    group_close(&worker.group);
    return true;
}
