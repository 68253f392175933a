/* A plan: buffers, and the passes that run over them in order. Plain data, made, checked and
 * printed without a device. A finished plan is immutable. */
#pragma once

#include "plan/limits.h"
#include "shader/shader.h"

enum { BUNDLE_MOST_BUFFERS = 1024, BUNDLE_MOST_PASSES = 1024, BUNDLE_MOST_WORDS = 16384 };
enum { CONSTANT_STEP = 16 }; /* words are followed by zeros up to a multiple of so many bytes */
#define BUNDLE_MOST_BUFFER_BYTES (64 * GIB)

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_SCRATCH, ROLE_CONSTANT } BufferRole;

typedef struct {
    const char *name;
    BufferRole role;
    uint64_t bytes;
    const uint32_t *words; /* a constant's content */
    bool indirect;         /* some pass takes its group counts from here */
} BundleBuffer;

typedef struct {
    uint32_t buffer; /* an index into the plan's buffers */
    uint64_t offset, size;
} Range;

typedef struct {
    uint32_t set, binding;
    Range range;
} Binding;

typedef enum { PASS_SHADER, PASS_FILL, PASS_COPY } PassKind;

/* What a method says that a pass does to device memory, for the profile. */
typedef struct {
    uint64_t bytes;
    uint64_t atomics, addresses; /* atomic operations, and how many words they share */
    uint64_t scattered;          /* writes that land away from their neighbours' */
    bool declared;               /* otherwise `bytes` is the size of what the pass binds */
} PassCost;

typedef struct {
    const char *name;
    PassKind kind;
    PassCost cost;

    Range from, to; /* copy; fill has only `to` */
    uint32_t value;

    ShaderSource source;
    const Shader *shader; /* set by bundle_compile, and owned by the compiler */
    Binding *bindings;
    uint32_t binding_count;
    uint32_t groups[3];
    bool is_indirect;
    Range indirect;
    const uint32_t *push;
    uint32_t push_words;
    uint32_t subgroup; /* 0 leaves the size to the driver */
} Pass;

typedef struct {
    Arena arena;
    BundleBuffer
        *buffers; /* the problem's first, in its order; has room for one more for each pass */
    uint32_t buffer_count;
    Pass *passes; /* without those that have nothing to do */
    uint32_t pass_count;
    /* Set by bundle_compile. */
    uint64_t features, shared_bytes;
    unsigned languages; /* a bit for each Language that its sources are in */
} Bundle;

typedef struct {
    const json_t *table;         /* as a plan function returns it */
    const BundleBuffer *buffers; /* the problem's */
    uint32_t buffer_count;
    Texts folders; /* where shaders are looked for */
} PlanSource;

/* `plan` starts zeroed, and needs bundle_free even after a failure, which is ERROR_FAILED. */
bool bundle_read(Bundle *bundle, const PlanSource *source, Error *err);
void bundle_free(Bundle *bundle);

/* Has its own buffers and passes, and borrows all else. It too needs bundle_free. */
Bundle bundle_copy(const Bundle *bundle);

/* Compiles the shaders, checks that they agree with the passes' bindings (ERROR_FAILED), and checks
 * all against `limits` (ERROR_UNSUPPORTED). Under a browser's limits every shader then has its
 * WGSL, no pass has push words, and WebGPU allows the whole. */
bool bundle_compile(Bundle *bundle, Compiler *compiler, const Limits *limits, Error *err);
bool bundle_fits(const Bundle *bundle, const Limits *limits, Error *err);
/* Whether a compiled bundle, translated, runs within WebGPU's default limits; `err` says why not.
 * Translations are cached on disk. */
bool bundle_runs_in_browser(const Bundle *bundle, Compiler *compiler, const Limits *limits,
                            Error *err);

/* The pass's binding for one of its shader's; NULL where there is none. */
const Binding *pass_binding(const Pass *pass, const ShaderBinding *wanted);
/* That of all its sources, "mixed", or "" where it has no shader. */
const char *bundle_language(const Bundle *bundle);
uint64_t bundle_bytes(const Bundle *bundle, BufferRole role);

/* These take a compiled plan. The hash covers all that runs, and no path. */
json_t *bundle_to_json(const Bundle *bundle);
uint64_t bundle_hash(const Bundle *bundle);
/* All that it takes to run the bundle, and no path: docs/reference/export.md has the fields. */
json_t *bundle_emit(Arena *arena, const Bundle *bundle, Error *err);
json_t *words_to_json(const uint32_t *words, uint64_t count);
/* A pass of bundle_to_json in a few words, such as "512 groups of 256". */
const char *bundle_pass_shape(Arena *arena, const json_t *pass);
