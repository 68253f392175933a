/* The Python process that runs one problem.py. scripts/tilesweep/problem/ is the other side. */
#pragma once

#include "platform/shared.h"

/* Lasts as long as the program. */
typedef struct Interpreter Interpreter;

/* Loads the file to learn what it declares, and leaves no process running, so that the caller may
 * fork. No other thread may be running. A call may take `patience_s`. */
Interpreter *interpreter_open(Arena *arena, const char *path, double patience_s,
                              const json_t **declared, Error *err);

/* A job's arrays, which a request is about. `bytes` of the memory may be written between requests.
 */
typedef struct {
    SharedMemory *memory;
    uint64_t id; /* 0 until the first request */
} Frame;

/* Starts the process if there is none: the first time, and after a crash or a hang. The user's
 * faults come with their file and line. Thread-safe, as is interpreter_forget. */
const json_t *interpreter_ask(Interpreter *interpreter, Arena *arena, Frame *frame, json_t *request,
                              Error *err);
/* Frees the frame's memory, in both processes. Accepts a zeroed Frame. */
void interpreter_forget(Interpreter *interpreter, Frame *frame);
