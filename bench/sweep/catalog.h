/* The problems, and their methods on disk, shipped and users'. Looking up is for one thread; a
 * Method is immutable. */
#pragma once

#include "problem/problem.h"

typedef enum {
    METHOD_PLAN,   /* shaders, run by the executor */
    METHOD_HOST,   /* the problem's own loop */
    METHOD_PEER,   /* another program */
    METHOD_SCRIPT, /* a peer in JavaScript, which a WebGPU device runs */
} MethodKind;

typedef struct {
    const Problem *problem;
    MethodKind kind;
    const char *name, *summary, *atomics;
    bool ordered, has_defaults;
    bool dynamic;  /* planned for the maxima, and right for any count and grid within them */
    Texts handles; /* of the problem's optional axes */
    Texts bakes;   /* the inputs whose content its plan gets */
    const json_t *tunables; /* names to lists of values, the default first */
    const char *path;       /* method.lua */
    Texts folders;          /* its own, then each common/ that it may use */
    const char *program;    /* a peer's: a file in its folder, or else a command's name */
} Method;

typedef LIST_OF(const Problem *) Problems;

typedef struct {
    Arena *arena;
    const char *home;
    Texts roots; /* users' folders first: their methods replace shipped ones of the same name */
    Problems problems; /* the shipped ones, and the users' that are loaded */
    double patience_s; /* for one call of a problem.py */
    LIST_OF(const Method *) loaded;
} Catalog;

/* `extra` lists users' folders. Everything lives in `arena`. Failures are ERROR_USAGE. */
bool catalog_open(Catalog *catalog, Arena *arena, Texts extra, double patience_s, Error *err);
Texts catalog_problem_names(const Catalog *catalog);
/* A user's problem.py runs when it is first asked for, and only then; see python_problem. */
const Problem *catalog_problem(Catalog *catalog, const char *name, Error *err);
bool catalog_load_problems(Catalog *catalog, Error *err);
Texts catalog_names(const Catalog *catalog, const Problem *problem);
const Method *catalog_method(Catalog *catalog, const Problem *problem, const char *name,
                             Error *err);

/* The names of its tunables and of its problem's axes. */
Texts method_axes(Arena *arena, const Method *method);
/* False for a peer that is not installed, or not of the device's API. It then runs only when asked
 * for by name. */
bool method_is_available(const Method *method, bool on_webgpu);
/* As `list --json` shows it. The caller owns it. */
json_t *method_to_json(const Method *method);

/* Adds a value for each tunable that `tune` lacks. Thread-safe, as are the rest. */
bool method_complete(const Method *method, const Job *job, const Limits *limits, json_t *tune,
                     Error *err);
/* ERROR_UNSUPPORTED where the scene needs a dynamic method, or one that handles an optional axis,
 * and this is none. */
bool method_accepts(const Method *method, const Scene *scene, Error *err);
/* What its plan function sees as `job`. */
json_t *method_job(const Method *method, const Scene *scene);
/* Adds `inputs` to that, if it bakes any. The scene must then be loaded. */
bool method_bake(const Method *method, const Scene *scene, json_t *job, Error *err);
/* Calls one of its functions with (job, tune, device). */
json_t *method_call(Arena *arena, const Method *method, const char *function, const json_t *job,
                    const json_t *tune, const Limits *limits, Error *err);
