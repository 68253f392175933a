/* Child processes. Argument lists end with NULL and never pass through a shell. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

/* Call once, first: a file size limit becomes an error from write(). */
void process_setup(void);

/* From here on Ctrl-C and SIGTERM only set the flag that process_interrupted returns. */
void process_catch_interrupts(void);
bool process_interrupted(void);

/* A forked copy of this process that sends JSON messages to it, and dies with it. The parent must
 * have no other threads at work. */
typedef struct Child Child;

typedef enum { CHILD_MESSAGE, CHILD_ENDED, CHILD_STALLED, CHILD_INTERRUPTED } ChildEvent;

/* `work` returns false where the child must end without running any library's exit handlers. */
Child *child_start(bool (*work)(FILE *parent, void *context), void *context, Error *err);
/* In the child, from any thread: sends and releases `message`. */
void child_send(FILE *parent, json_t *message);
/* In the child: shows the parent that work goes on. Does nothing elsewhere. Thread-safe. */
void process_heartbeat(void);
/* Waits for a message, which the caller then owns, or for `patience` seconds without a heartbeat.
 */
ChildEvent child_receive(Child *child, double patience, json_t **message);
/* Reaps the child, killing it first if it has not ended, and any program that it left running.
 * False, and why, unless it exited with 0. */
bool child_finish(Child **child, Error *err);

/* Another program, with pipes to its standard input and output. */
typedef struct {
    FILE *input, *output;
    long id;
} Piped;

bool piped_start(Piped *piped, const char *const *arguments, bool merge_errors, Error *err);
/* Closes the pipes and returns the exit code, or -1 after a signal. Accepts a zeroed Piped. */
int piped_finish(Piped *piped);

/* Runs a program to its end and returns what it printed, or NULL if it could not start. */
char *process_capture(Arena *arena, const char *const *arguments, bool merge_errors, int *code,
                      Error *err);

/* Becomes another program. Returns only on failure. */
bool process_replace(const char *const *arguments, Error *err);
