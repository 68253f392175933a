/* Keeps the device busy: later configurations compile, and the last one's output is checked, on
 * other threads while the current one is measured. */
#include "run/worker.h"

#include "base/json.h"
#include "platform/process.h"
#include "platform/system.h"
#include "run/trial.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    FILE *parent;
    const Assignment *assignment;
    Bench bench;
    Trial *trials; /* one for each pending configuration */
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

/* Other threads would disturb a time that is taken on the host's cores. */
static void quieten(Worker *worker, size_t position) {
    finish_checking(worker);
    for (size_t i = position; i < worker->started; i++)
        thread_join(&worker->trials[i].thread);
}

static void report_canary(Worker *worker) {
    json_t *facts = json_pack("{s:I}", "peak_memory_bytes", (json_int_t)system_peak_memory_bytes());
    if (worker->bench.params->timed)
        json_object_set_new(facts, "canary", steady_to_json(&worker->bench.rig->steady));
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
    bool on_host = worker->bench.rig->limits.cpu || trial_is_host_timed(trial);
    if (on_host && worker->bench.params->timed)
        quieten(worker, position);
    bool awaits_check = trial_measure(trial);
    finish_checking(worker);
    if (awaits_check) {
        worker->checking = trial;
        bench_swap_outputs(&worker->bench);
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

static const Config *config_at(const Worker *worker, size_t position) {
    return &worker->assignment->params->sweep.configs[worker->assignment->pending[position]];
}

/* Runs the configurations from `*position` on that share one input. */
static bool run_group(Worker *worker, size_t *position) {
    const Assignment *assignment = worker->assignment;
    const Config *first = config_at(worker, *position);
    size_t end = *position;
    for (; end < assignment->count && strcmp(config_at(worker, end)->group, first->group) == 0;
         end++)
        worker->trials[end] = (Trial){.bench = &worker->bench,
                                      .config = config_at(worker, end),
                                      .index = assignment->pending[end]};
    announce(worker, "begin", &worker->trials[*position]);
    bench_load(&worker->bench, first);
    for (; *position < end; ++*position)
        if (!run_trial(worker, *position, end))
            return false;
    finish_checking(worker);
    bench_unload(&worker->bench);
    report_canary(worker);
    return true;
}

static Rig *open_rig(const RunParams *params, Error *err) {
    Rig *rig = rig_open(&params->gpu, err);
    if (!rig)
        return NULL;
    /* After a loss, the best device left may be another one. */
    if (!json_equal(json_object_get(rig->description, "uuid"),
                    json_object_get(params->device, "uuid"))) {
        error_set(err, ERROR_NO_DEVICE, "%s is gone", json_get_text(params->device, "name"));
        return NULL;
    }
    rig->limits = limits_from_json(json_object_get(params->device, "limits"));
    return !params->timed || rig_calibrate(rig, err) ? rig : NULL;
}

bool worker_main(FILE *parent, void *context) {
    const Assignment *assignment = context;
    Error err;
    Worker worker = {
        .parent = parent,
        .assignment = assignment,
        .bench = {.params = assignment->params, .rig = open_rig(assignment->params, &err)}};
    if (!worker.bench.rig) {
        child_send(parent, error_message(&err));
        return false;
    }
    child_send(parent,
               json_pack("{s:{s:O*}}", "facts", "calibration", worker.bench.rig->calibration));
    worker.trials = allocate(assignment->count, sizeof *worker.trials);
    for (size_t position = 0; position < assignment->count;)
        if (!run_group(&worker, &position)) {
            child_send(parent, json_pack("{s:b}", "lost", true));
            return false; /* NOLINT(clang-analyzer-unix.Malloc): threads still use the trials */
        }
    free(worker.trials);
    rig_close(&worker.bench.rig);
    return true;
}
