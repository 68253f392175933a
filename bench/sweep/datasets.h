/* The real datasets that a sweep names, or is given. For one thread. Failures are ERROR_USAGE. */
#pragma once

#include "sweep/sweep.h"

typedef struct {
    const char *typed;
    const Dataset *dataset;
    bool unused; /* it is from --data, and no configuration has taken it yet */
    bool noted;  /* as too small */
} Opened;

typedef struct {
    const Catalog *catalog;
    LIST_OF(Opened) opened;
} Datasets;

Datasets datasets_start(const SweepParams *params);
/* By a generator's name, a given set's, a sample's, or a path. */
const Dataset *datasets_find(Datasets *datasets, const char *name, Error *err);
/* How many features of a real set a job gets: those wanted, or without a wish, all. */
uint32_t datasets_take(Datasets *datasets, const Dataset *set, const uint32_t *wanted);
/* Fails where a given set went unused, or two sets share a name. */
bool datasets_check(const Datasets *datasets, Error *err);
