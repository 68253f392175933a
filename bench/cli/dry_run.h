/* run --dry-run: makes, checks and prints each plan. */
#pragma once

#include "cli/setup.h"

/* ERROR_FAILED if any plan or shader is broken. */
bool dry_run(const Setup *setup, Error *err);
