/* The clock, the machine and where things are installed. Only platform/ calls the operating
 * system. Thread-safe. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

/* Seconds on a clock that never goes back. */
double system_now(void);
void system_sleep(double seconds);
/* UTC, in ISO 8601. */
const char *system_date(Arena *arena);

unsigned system_cpu_count(void);
uint64_t system_memory_bytes(void);
uint64_t system_peak_memory_bytes(void);

#define ERASE_LINE "\r\033[K"

/* Zero where the stream is not a terminal that can redraw a line. */
unsigned system_terminal_width(FILE *stream);
bool system_uses_colour(FILE *stream);

const char *system_executable(Arena *arena);
/* The folder that holds kernels/, scripts/ and datasets/: the checkout, or PREFIX/share/tilesweep.
 */
const char *system_home(Arena *arena, Error *err);
/* A companion program, beside this one or on PATH; NULL where there is none. */
const char *system_find_program(Arena *arena, const char *name);
/* NULL where the user has no home folder. */
const char *system_cache_folder(Arena *arena);
const char *system_temporary_folder(Arena *arena, Error *err);
/* NULL where it is unset or empty. */
const char *system_variable(const char *name);
void system_set_variable(const char *name, const char *value);
