/* density.json: a coarse picture of each dataset, so that a report needs only the results folder.
 */
#pragma once

#include "sweep/sweep.h"

/* With `resume`, the folder's pictures are kept. Other data of a name that is taken goes under
 * NAME#HASH. */
bool density_write(const char *folder, const Sweep *sweep, bool resume, Error *err);
