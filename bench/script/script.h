/* Runs method and sweep scripts. Each call gets a fresh Lua state with no access to files or the
 * system, under the caps below. Values cross as JSON: a list becomes an array, any other table an
 * object with sorted keys, and a function the string SCRIPT_FUNCTION. Thread-safe. */
#pragma once

#include "base/texts.h"

#define SCRIPT_FUNCTION "<function>"
#define SCRIPT_MOST_BYTES (64 * MIB)
#define SCRIPT_MOST_INSTRUCTIONS 100000000
#define SCRIPT_MOST_VALUES 1000000
#define SCRIPT_MOST_SECONDS 5

typedef struct {
    const char *path;
    Texts folders;           /* where use() looks */
    const json_t *globals;   /* optional */
    const char *function;    /* if set, this field of the script's table is called */
    const json_t *arguments; /* a list, for `function` */
} ScriptCall;

/* The first value returned, owned by `arena`. `return nil, "why"` is ERROR_UNSUPPORTED; any other
 * failure is ERROR_FAILED, with the file and line where Lua knows them. */
json_t *script_run(Arena *arena, const ScriptCall *call, Error *err);

/* The first of `folders` that holds `name`, joined to it; NULL where none does. */
const char *script_find(Arena *arena, Texts folders, const char *name);
