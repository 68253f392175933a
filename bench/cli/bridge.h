/* The bridge to a page, scripts/tilesweep/browser, for the length of a command. */
#pragma once

#include "cli/options.h"
#include "platform/process.h"

/* Starts one where the device is a page and none runs yet. End it with piped_finish. */
bool bridge_start(const Options *options, Piped *bridge, Error *err);
