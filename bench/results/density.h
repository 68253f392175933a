/* density.json: a coarse picture of each dataset, so that a report needs only the results folder.
 */
#pragma once

#include "sweep/sweep.h"

/* With `resume`, the pictures of other datasets that the folder has are kept. */
bool density_write(const char *folder, const Sweep *sweep, bool resume, Error *err);
