#pragma once

#define TILESWEEP_VERSION "0.1.0"
