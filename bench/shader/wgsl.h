/* The parts of the WGSL front end. All memory comes from the arena passed in. */
#pragma once

#include "shader/frontend.h"

typedef struct {
    const char *path;
    size_t first_line; /* in the joined text */
} WgslFile;

/* One module: the shader and then, once each, the files that it includes. WGSL declarations may
 * come in any order, so this leaves every line of the user's file at its own number. */
typedef struct {
    const char *text;
    LIST_OF(WgslFile) files;
} WgslText;

/* #include lines, `requires` and `enable subgroups` become spaces. */
bool wgsl_read(Arena *arena, const ShaderSource *source, WgslText *wgsl, Error *err);
/* A copy of `text` with spaces for its comments. */
char *wgsl_code(Arena *arena, const char *text);
/* The file that a line of the joined text is from. `line` becomes its number there. */
const char *wgsl_file(const WgslText *wgsl, size_t *line);
/* "path:line" for a line of the joined text, and the path alone for line 0. */
const char *wgsl_place(Arena *arena, const WgslText *wgsl, size_t line);
size_t wgsl_line_at(const char *text, const char *at);

/* A word or one other character, of code without comments. */
typedef struct WgslToken {
    const char *start, *end;
    const struct WgslToken *close; /* of an opening bracket */
} WgslToken;

/* The list ends with several empty tokens, so that a reader can look ahead. */
const WgslToken *wgsl_tokens(Arena *arena, const char *code);
const char *token_text(Arena *arena, const WgslToken *token);
bool token_is(const WgslToken *token, const char *text);
bool token_is_word(const WgslToken *token);
/* The first token that is one of `marks`, outside any brackets that open from `token` on. */
const WgslToken *token_find(const WgslToken *token, const char *marks);

/* Turns overrides into constants, with the values that `defines` give by name or @id. */
bool wgsl_fix_overrides(Arena *arena, WgslText *wgsl, const json_t *defines, Error *err);

/* Fills the shader's words, lines and `wgsl` from a module whose overrides are fixed. Of
 * `source` it reads the entry and `checked`. */
bool wgsl_build(Shader *shader, const WgslText *wgsl, const ShaderSource *source, Error *err);

/* Rewrites naga's module so that the whole workgroup zeroes workgroup memory. */
void wgsl_share_zeroing(Shader *shader);

typedef struct {
    const char *problem;                /* why a browser refuses the module, or NULL */
    size_t line;                        /* of the cause */
    LIST_OF(const char *) shared_loads; /* places in the code */
} Uniformity;

/* Holds code that naga accepts to WGSL's rule that barriers stand in uniform control flow. With
 * `mend`, it lists the loads that must become workgroupUniformLoad, and judges as if they were. */
Uniformity wgsl_uniformity(Arena *arena, const char *code, bool mend);
