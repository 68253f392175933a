/* A problem is a contract: axes, named buffers, and a checker that shares no code with the
 * kernels. To add one, write its descriptor and list it in problem.c. */
#pragma once

#include "plan/plan.h"
#include "problem/workload.h"

enum { WORK_MOST_BUFFERS = 8, WORK_MOST_FRAMES = 64 };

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
} WorkBuffer;

/* A problem's buffers for one workload. Immutable once loaded, and then shared by threads. */
typedef struct Work {
    Arena arena;
    const Problem *problem;
    Workload workload;
    WorkBuffer buffers[WORK_MOST_BUFFERS];
    uint32_t buffer_count;
    uint32_t frames;  /* 1, unless `shape` says that the input changes from sample to sample */
    uint32_t handled; /* features that one run deals with: n, unless `shape` says fewer or more */
    json_t *job;      /* what plan functions see */
    json_t *facts;    /* results columns that describe the data */
    void *reference;  /* the problem's own, from the arena */
    uint64_t hash;    /* of the inputs */
    /* Different input of the same size, which is run first and never checked. NULL in a decoy. */
    struct Work *decoy;
    bool is_decoy;
} Work;

/* One run's output: the content of each output buffer, at its index among the work's buffers. */
typedef struct {
    void *buffers[WORK_MOST_BUFFERS];
    uint32_t frame;
    bool ordered; /* the method promises input order */
} Output;

struct Problem {
    const char *name, *summary;
    unsigned axes;

    /* Declares the buffers with work_input and work_output, and may add to `job`. */
    bool (*shape)(Work *work, Error *err);
    /* Writes the inputs; for the decoy too, whose workload has other data and survival. */
    bool (*fill)(Work *work, Error *err);
    /* Optional: sets `reference`, `facts` and `stream_bytes` from the inputs. */
    bool (*expect)(Work *work, Error *err);
    /* ERROR_WRONG names the first bad element, the expected value and the likely cause. */
    bool (*check)(const Work *work, const Output *output, Error *err);

    /* Optional: the method `cpu`, a plain loop on one core that keeps input order. */
    void (*solve)(const Work *work, const Output *output);
    /* Optional: a float32 sum for each tile, taken in the order of a checked output. */
    void (*sum_tiles)(const Work *work, const Output *output, float *sums);
};

extern const Problem *const PROBLEMS[];
extern const size_t PROBLEM_COUNT;

const Problem *problem_find(const char *name, Error *err);

/* work_create only shapes; work_load then makes the data, the decoy and the reference. */
Work *work_create(const Problem *problem, const Workload *workload, Error *err);
bool work_load(Work *work, Error *err);
void work_destroy(Work **work);

/* An input's content at a frame. */
const void *work_data(const Work *work, uint32_t buffer, uint32_t frame);
uint64_t work_bytes(const Work *work, BufferRole role);
bool work_is_host_timed(const Work *work);
/* Room for each output, from `arena`. */
bool work_allocate_output(const Work *work, Arena *arena, Output *output, Error *err);

/* plan_read, over the work's buffers; over none where `work` is NULL. */
bool work_read_plan(const Work *work, const json_t *table, const json_t *folders, Plan *plan,
                    Error *err);

/* For problems. An array of no elements holds one dummy. */
WorkBuffer *work_input(Work *work, const char *name, uint64_t count, size_t size);
WorkBuffer *work_output(Work *work, const char *name, uint64_t count, size_t size);
/* Reads the workload's n features. `class_share` of generated attributes pass. */
bool work_features(const Work *work, double class_share, Features *features, Error *err);
