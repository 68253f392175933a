/* The commands. Each has a file of its own, and main.c turns its error into the exit code. */
#pragma once

#include "cli/options.h"

bool command_devices(const Options *options, Error *err);
bool command_list(const Options *options, Error *err);
bool command_inspect(const Options *options, Error *err);
bool command_run(const Options *options, Error *err);
bool command_verify(const Options *options, Error *err);
bool command_profile(const Options *options, Error *err);
