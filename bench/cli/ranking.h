/* The short table that ends a run: for each job, its methods at their best, fastest first. */
#pragma once

#include "sweep/sweep.h"

/* `ranking` is an object that starts empty. */
void ranking_add(json_t *ranking, const Config *config, json_t *row);
/* Jobs come in the order of `sweep`. */
void ranking_print(const json_t *ranking, const Sweep *sweep, bool cpu_driver);
