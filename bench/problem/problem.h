/* A problem is a contract: axes, named buffers, and a checker that shares no code with the
 * kernels. To add one, write its descriptor and list it in problem.c. */
#pragma once

#include "plan/bundle.h"
#include "problem/job.h"

enum { SCENE_MOST_BUFFERS = 8, SCENE_MOST_FRAMES = 64 };

/* What outputs and scratch hold before a proof. */
#define POISON 0xdeadbeefU

typedef struct Problem Problem;

typedef struct {
    const char *name;
    BufferRole role; /* ROLE_INPUT or ROLE_OUTPUT */
    uint64_t bytes;
    bool on_host;   /* lives in host memory, and copying to or from it is part of the time */
    bool per_frame; /* `data` holds `bytes`, at most 64 KiB, for each frame; one input at most */
    void *data;     /* an input's content; zeroed before `fill` */
    /* How much of it the streaming baseline reads or writes: all, unless `expect` says less. */
    uint64_t stream_bytes;
} SceneBuffer;

/* A problem's buffers for one job. Immutable once loaded, and then shared by threads. */
typedef struct Scene {
    Arena arena;
    const Problem *problem;
    Job job;
    SceneBuffer buffers[SCENE_MOST_BUFFERS];
    uint32_t buffer_count;
    uint32_t frames;  /* 1, unless `shape` says that the input changes from sample to sample */
    uint32_t handled; /* features that one run deals with: n, unless `shape` says fewer or more */
    json_t *job_json; /* what plan functions see */
    json_t *facts;    /* results columns that describe the data */
    void *reference;  /* the problem's own, from the arena */
    uint64_t hash;    /* of the inputs */
    /* Different input of the same size, which is run first and never checked. NULL in a decoy. */
    struct Scene *decoy;
    bool is_decoy;
} Scene;

/* One run's output: the content of each output buffer, at its index among the scene's buffers. */
typedef struct {
    void *buffers[SCENE_MOST_BUFFERS];
    uint32_t frame;
    bool ordered; /* the method promises input order */
} Output;

struct Problem {
    const char *name, *summary;
    unsigned axes;

    /* Declares the buffers with scene_input and scene_output, and may add to `job`. */
    bool (*shape)(Scene *scene, Error *err);
    /* Writes the inputs; for the decoy too, whose job has other data and survival. */
    bool (*fill)(Scene *scene, Error *err);
    /* Optional: sets `reference`, `facts` and `stream_bytes` from the inputs. */
    bool (*expect)(Scene *scene, Error *err);
    /* ERROR_WRONG names the first bad element, the expected value and the likely cause. */
    bool (*check)(const Scene *scene, const Output *output, Error *err);

    /* Optional: the method `cpu`, a plain loop on one core that keeps input order. */
    void (*solve)(const Scene *scene, const Output *output);
    /* Optional: a float32 sum for each tile, taken in the order of a checked output. */
    void (*sum_tiles)(const Scene *scene, const Output *output, float *sums);
};

extern const Problem *const PROBLEMS[];
extern const size_t PROBLEM_COUNT;

const Problem *problem_find(const char *name, Error *err);

/* scene_create only shapes; scene_load then makes the data, the decoy and the reference. */
Scene *scene_create(const Problem *problem, const Job *job, Error *err);
bool scene_load(Scene *scene, Error *err);
void scene_destroy(Scene **scene);

/* An input's content at a frame. */
const void *scene_data(const Scene *scene, uint32_t buffer, uint32_t frame);
uint64_t scene_bytes(const Scene *scene, BufferRole role);
bool scene_is_host_timed(const Scene *scene);
/* Room for each output, from `arena`. */
bool scene_allocate_output(const Scene *scene, Arena *arena, Output *output, Error *err);

/* bundle_read, over the scene's buffers; over none where `scene` is NULL. */
bool scene_read_plan(const Scene *scene, const json_t *table, const json_t *folders, Bundle *bundle,
                     Error *err);

/* For problems. An array of no elements holds one dummy. */
SceneBuffer *scene_input(Scene *scene, const char *name, uint64_t count, size_t size);
SceneBuffer *scene_output(Scene *scene, const char *name, uint64_t count, size_t size);
/* Reads the job's n features. `class_share` of generated attributes pass. */
bool scene_features(const Scene *scene, double class_share, Features *features, Error *err);
