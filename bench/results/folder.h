/* The results folder. Rows are appended whole as they finish, so that what is there survives any
 * interruption. For one thread. */
#pragma once

#include "base/arena.h"

#define RESULTS_FORMAT 1

typedef struct Results Results;

/* Locks and starts the folder. Existing results are ERROR_USAGE unless `resume`, which keeps them,
 * less any row that was cut short. `run` is what run.json says of this run. */
Results *results_open(const char *path, bool resume, json_t *run, Error *err);
void results_close(Results **results);

/* The column `api` of a described device's rows. */
const char *results_api(const json_t *device);

/* The current rows of the run's device that were there at opening, by key. */
const json_t *results_finished(const Results *results);

bool results_add(Results *results, json_t *row, Error *err);
/* Adds members to run.json. */
bool results_note(Results *results, json_t *facts, Error *err);
