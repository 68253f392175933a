/* A problem is a contract: axes, named buffers, and a checker that shares no code with the
 * kernels. To add one, write its descriptor and list it in problem.c. */
#pragma once

#include "plan/bundle.h"
#include "problem/job.h"

/* What outputs and scratch hold before a proof. */
#define POISON 0xdeadbeefU

typedef struct Problem Problem;

/* The small input that holds the count and the grid. It is a scene's first buffer. */
typedef struct {
    const char *name;
    size_t size;
    size_t counts[2]; /* where it holds n; twice the same place, if only in one */
    bool has_dims;
    size_t dims;
    bool dynamic_only; /* see SceneBuffer, as for the next */
    const char *word_types;
    const json_t *fields; /* of a user's block, for exports */
} BlockLayout;

typedef enum { FOLLOWS_NOTHING, FOLLOWS_COUNT, FOLLOWS_GRID } Follows;

/* A number of elements: those that this frame uses, and those that there is room for. */
typedef struct {
    uint64_t used, room;
    Follows follows; /* what `used` is a multiple of, in any frame */
} Extent;

static inline Extent exactly(uint64_t count) {
    return (Extent){count, count, FOLLOWS_NOTHING};
}

typedef struct {
    const char *name;
    BufferRole role; /* ROLE_INPUT or ROLE_OUTPUT */
    uint64_t bytes;
    Follows follows;
    bool on_host;      /* lives in host memory, and copying to or from it is part of the time */
    bool per_frame;    /* `data` holds `bytes`, at most 64 KiB, for each frame; one input at most */
    bool dynamic_only; /* repeats the job: no part of the hash, and never sent to a peer */
    /* Optional: for each word of an element, f for a float, i for a signed integer, or u. */
    const char *word_types;
    void *data; /* an input's content; zeroed before `fill`, then poisoned past the count */
    /* How much of it the streaming baseline reads or writes: what is used, unless `expect` says
     * less. */
    uint64_t stream_bytes;
} SceneBuffer;

/* Other input for a scene's buffers, which the proof runs between the scene's own frames. */
typedef enum {
    VARIANT_DECOY,   /* other data of the same count and grid; has no reference */
    VARIANT_EARLIER, /* other data, count and grid */
    VARIANT_HOSTILE, /* the same data; each frame is a block for which no output is right */
    VARIANT_COUNT,
} Variant;

/* A problem's buffers for one job. Immutable once loaded, and then shared by threads. */
typedef struct Scene {
    Arena arena;
    const Problem *problem;
    Job job;                /* its n is what counts: at most max_n */
    uint32_t stated_n;      /* what the block says, which may be more */
    Extent features, tiles; /* n and max_n; tiles and max_tiles */
    bool is_exact;          /* every maximum is the real value */
    SceneBuffer *buffers;
    uint32_t buffer_count;
    size_t buffer_room;
    uint32_t frames;  /* 1, unless the problem's block changes from sample to sample */
    uint32_t handled; /* features that one run deals with: n, unless `shape` says fewer or more */
    json_t *table, *dynamic_table; /* a plan function's `job` */
    json_t *facts;                 /* results columns that describe the data */
    void *block;                   /* for each frame, as `fill` writes it: with the n that counts */
    void *reference;               /* the problem's own, from the arena */
    uint64_t hash;                 /* of the inputs */
    bool is_loaded, is_variant;
    struct Scene **variants; /* scene_variant's own */
} Scene;

/* One run's output: the content of each output buffer, at its index among the scene's buffers. */
typedef struct {
    void **buffers;
    const Scene *input; /* what the run was on: the scene or a variant */
    uint32_t frame;
    bool ordered, dynamic; /* the method promises input order; to be right for any count */
} Output;

struct Problem {
    const char *name, *summary;
    const Axis *const *axes;  /* up to a NULL; job_create adds the maxima and how to measure */
    const BlockLayout *block; /* NULL where no method can be dynamic */
    uint32_t frames;          /* where the block changes from sample to sample */
    uint64_t code;            /* a hash of the user's code that defines it; 0 if it is built in */

    /* Declares the buffers after the block, with scene_input and scene_output. */
    bool (*shape)(Scene *scene, Error *err);
    /* Writes `block` and the inputs; for variants too, which have another job and the same shape.
     */
    bool (*fill)(Scene *scene, Error *err);
    /* Optional: sets `reference`, `facts` and `stream_bytes` from the inputs. */
    bool (*expect)(Scene *scene, Error *err);
    /* ERROR_WRONG names the first bad element, the expected value and the likely cause. */
    bool (*check)(const Scene *scene, const Output *output, Error *err);

    /* Optional: frees what the others hold outside the arena, even after they have failed. */
    void (*release)(Scene *scene);

    /* Optional: the method `cpu`, a plain loop on one core that keeps input order. */
    void (*solve)(const Scene *scene, const Output *output);
    /* Optional: a float32 sum for each tile, taken in the order of a checked output. */
    void (*sum_tiles)(const Scene *scene, const Output *output, float *sums);
};

/* Those that are built in. A Catalog lists all. */
extern const Problem *const PROBLEMS[];
extern const size_t PROBLEM_COUNT;

#define AXES(...) ((const Axis *const[]){__VA_ARGS__, NULL})

/* Each of the problem's axes at its default. */
Job job_create(Arena *arena, const Problem *problem);

/* Whether a user's problem makes this job's input with no dataset. */
bool job_has_own_data(const Job *job, const Problem *problem);

/* scene_create only shapes; scene_load then makes the data and the reference, once. */
Scene *scene_create(const Problem *problem, const Job *job, Error *err);
bool scene_load(Scene *scene, Error *err);
void scene_destroy(Scene **scene);

/* Made at the first call, and lives as long as the loaded scene. For one thread at a time. */
const Scene *scene_variant(const Scene *scene, Variant variant, Error *err);

/* An input's content at a frame. */
const void *scene_data(const Scene *scene, uint32_t buffer, uint32_t frame);
uint64_t scene_bytes(const Scene *scene, BufferRole role);
bool scene_is_host_timed(const Scene *scene);
/* Room for each output, from `arena`. */
bool scene_allocate_output(const Scene *scene, Arena *arena, Output *output, Error *err);

/* bundle_read, over the scene's buffers; over none where `scene` is NULL. */
bool scene_read_plan(const Scene *scene, const json_t *table, Texts folders, Bundle *bundle,
                     Error *err);

/* For problems. An array of no elements holds one dummy. The result is valid until the next. */
SceneBuffer *scene_input(Scene *scene, const char *name, Extent count, size_t size);
SceneBuffer *scene_output(Scene *scene, const char *name, Extent count, size_t size);
/* Adds a buffer's length to every plan's `job`, or a fact from the data to all but dynamic ones. */
void scene_tell_size(Scene *scene, const char *name, uint64_t value);
void scene_tell_fact(Scene *scene, const char *name, uint64_t value);
/* Reads the job's n features. `class_share` of generated attributes pass. */
bool scene_features(const Scene *scene, double class_share, Features *features, Error *err);
