/* Starts workers until every configuration has its row. */
#include "run/run.h"

#include "base/json.h"
#include "platform/process.h"
#include "platform/system.h"
#include "run/row.h"
#include "run/trial.h"
#include "run/worker.h"

#include <stdlib.h>

/* The worker notices a hung submission itself. This is for a hang anywhere else, and allows for the
 * longest stretch of work on the host between heartbeats. */
#define STALL_GRACE_S 10.0
#define STALL_S_PER_FEATURE 3e-7
#define REOPEN_WAIT_S 1.0
enum { REOPEN_ATTEMPTS = 4 };
#define NONE SIZE_MAX

typedef struct {
    const RunParams *params;
    bool *done;
    size_t *pending;
    size_t solitary, delivered, bad;
    double patience_s;
    bool ever_ready;
} Supervisor;

/* What is known of one worker. */
typedef struct {
    bool ready, lost;
    size_t active, answered;
    char key[KEY_SIZE];
    Error refusal;
} Shift;

/* runtime/js/device/display.js reads it. */
static void show_progress(const Supervisor *supervisor, const Config *config, json_t *row) {
    const RunParams *params = supervisor->params;
    const DeviceKind *kind = device_kind(params->choice.name);
    if (!kind->show)
        return;
    Arena arena = {0};
    json_t *news = arena_json(&arena, json_object());
    json_set_count(news, "done", supervisor->delivered);
    json_set_count(news, "total", params->sweep.count);
    json_set_count(news, "bad", supervisor->bad);
    json_set_text(news, "job", row_title(&arena, config));
    json_set_text(news, "tunables", texts_join(&arena, config_tunables(&arena, config), " "));
    Texts columns = texts_split(&arena, "device device_type driver method status median_us", ' ');
    LIST_EACH(column, columns)
        json_object_set(news, *column, json_object_get(row, *column));
    kind->show(news);
    arena_free(&arena);
}

static bool deliver(Supervisor *supervisor, size_t index, json_t *row, bool resumed, Error *err) {
    const RunParams *params = supervisor->params;
    supervisor->done[index] = true;
    supervisor->delivered++;
    supervisor->bad += row_is_bad(row);
    show_progress(supervisor, &params->sweep.configs[index], row);
    return params->on_row(params->context, &params->sweep.configs[index], row, resumed, err);
}

static bool handle(Supervisor *supervisor, Shift *shift, json_t *message, Error *err) {
    const RunParams *params = supervisor->params;
    json_t *row = json_object_get(message, "row"), *facts = json_object_get(message, "facts");
    const char *key = json_get_text(message, "key");
    if (row || json_object_get(message, "skip")) {
        shift->answered++;
        return row ? deliver(supervisor, json_get_count(message, "index"), row, false, err)
                   : deliver(supervisor, json_get_count(message, "skip"),
                             json_object_get(params->finished, key), true, err);
    }
    if (facts) {
        shift->ready = supervisor->ever_ready = true;
        return !params->on_facts || params->on_facts(params->context, facts, err);
    }
    if (json_object_get(message, "begin")) {
        shift->active = json_get_count(message, "begin");
        snprintf(shift->key, sizeof shift->key, "%s", key);
    } else if (json_object_get(message, "error")) {
        error_set(&shift->refusal, ERROR_NO_DEVICE, "%s", json_get_text(message, "error"));
    } else {
        shift->lost = true;
    }
    return true;
}

/* A crash may come from any thread, so it is only pinned on a configuration that ran alone. */
static bool account_for_death(Supervisor *supervisor, const Shift *shift, const Error *cause,
                              Error *err) {
    const RunParams *params = supervisor->params;
    bool was_alone = shift->answered < supervisor->solitary;
    if (!was_alone) {
        note("%s; running the configurations in flight again, one at a time", cause->text);
        supervisor->solitary = MOST_IN_FLIGHT + 1;
        return true;
    }
    supervisor->solitary = 0;
    if (shift->active == NONE)
        return FAIL(err, ERROR_NO_DEVICE, "%s, before any configuration ran", cause->text);
    if (supervisor->done[shift->active])
        return true;
    json_t *row =
        row_create(&params->sweep.configs[shift->active], params->device, shift->key, cause);
    bool ok = deliver(supervisor, shift->active, row, false, err);
    json_decref(row);
    return ok;
}

static bool run_shift(Supervisor *supervisor, size_t count, Shift *shift, Error *err) {
    Assignment assignment = {supervisor->params, supervisor->pending, count, supervisor->solitary};
    Child *child = child_start(worker_main, &assignment, err);
    if (!child)
        return false;
    ChildEvent event = CHILD_MESSAGE;
    bool ok = true;
    while (ok && event == CHILD_MESSAGE) {
        json_t *message = NULL;
        event = child_receive(child, supervisor->patience_s, &message);
        ok = event != CHILD_MESSAGE || handle(supervisor, shift, message, err);
        json_decref(message);
    }
    Error cause = {0};
    bool clean = child_finish(&child, &cause);
    if (event == CHILD_INTERRUPTED)
        return FAIL(err, ERROR_INTERRUPTED, "interrupted");
    if (!ok || (clean && shift->answered == count))
        return ok;
    if (event == CHILD_STALLED)
        error_set(&cause, ERROR_FAILED, "hung for %.0f s", supervisor->patience_s);
    Error ending = cause;
    error_set(&cause, ERROR_FAILED, "the driver's process %s", clean ? "quit" : ending.text);
    if (!shift->ready && shift->refusal.kind == ERROR_NONE)
        error_set(&shift->refusal, ERROR_NO_DEVICE, "%s while starting", cause.text);
    if (shift->lost)
        supervisor->solitary = 0;
    if (!shift->ready || shift->lost)
        return true;
    if (shift->answered == count)
        return FAIL(err, ERROR_FAILED, "every row is done, but %s while closing", cause.text);
    return account_for_death(supervisor, shift, &cause, err);
}

static size_t gather_pending(Supervisor *supervisor) {
    size_t count = 0;
    for (size_t i = 0; i < supervisor->params->sweep.count; i++)
        if (!supervisor->done[i])
            supervisor->pending[count++] = i;
    return count;
}

bool run_supervised(const RunParams *params, Error *err) {
    const Sweep *sweep = &params->sweep;
    Supervisor supervisor = {.params = params,
                             .done = allocate(sweep->count, sizeof(bool)),
                             .pending = allocate(sweep->count, sizeof(size_t))};
    uint32_t largest = 0;
    for (size_t i = 0; i < sweep->count; i++)
        largest = MAX(largest, sweep->configs[i].job.n);
    supervisor.patience_s =
        params->choice.timeout_s + STALL_GRACE_S + largest * STALL_S_PER_FEATURE;
    process_catch_interrupts();
    bool ok = true;
    int refusals = 0;
    for (size_t count; ok && (count = gather_pending(&supervisor));) {
        Shift shift = {.active = NONE};
        ok = run_shift(&supervisor, count, &shift, err);
        refusals = shift.ready ? 0 : refusals + 1;
        bool may_return = supervisor.ever_ready || device_kind(params->choice.name)->is_page;
        if (ok && refusals && (refusals == REOPEN_ATTEMPTS || !may_return))
            ok = FAIL(err, ERROR_NO_DEVICE, "%s: %s",
                      supervisor.ever_ready ? "no device came back" : "no usable device",
                      shift.refusal.text);
        else if (ok && refusals)
            system_sleep(REOPEN_WAIT_S * refusals); /* a reset takes a few seconds */
    }
    free(supervisor.done);
    free(supervisor.pending);
    return ok;
}
