/* Threads that compile, sanitise and build pipelines for configurations far ahead of their turn, so
 * that a trial finds that work in the caches. A driver can take seconds over one shader, in which a
 * GPU would measure dozens of rows. One more loads the next group's scene. For the worker's main
 * thread. */
#pragma once

#include "platform/thread.h"
#include "run/group.h"

#include <stdatomic.h>

/* Each may hold a whole job in the simulator. */
enum { MOST_SCOUTS = 12 };

/* The first three fields are the caller's to set, and the rest start as zeros. */
typedef struct {
    const Group *group;
    const size_t *pending; /* indexes into the sweep */
    size_t count;

    json_t *measured; /* the names of configurations that a resumed folder has rows for */
    atomic_size_t next;
    atomic_bool stopping;
    size_t end; /* of the positions that they were sent to */
    Thread *threads[MOST_SCOUTS];
    bool are_out;

    const Config *fetched_for;
    Thread *fetcher;
    Scene *scene;
} Scouts;

/* Sends them to a stretch of positions from `first` on, unless they are out, and for the scene at
 * the position `next_group`. */
void scouts_send(Scouts *scouts, size_t first, size_t next_group);
/* That scene, perhaps not yet loaded, for the caller to own; NULL if they have none. */
Scene *scouts_take_scene(Scouts *scouts);
/* Returns when none is at work. */
void scouts_recall(Scouts *scouts);
