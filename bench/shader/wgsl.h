/* The parts of the WGSL front end. All memory comes from the arena passed in. */
#pragma once

#include "shader/frontend.h"

/* One text for naga: the shader and then, once each, the files that it includes. WGSL declarations
 * may come in any order, so this leaves every line of the user's file at its own number. */
typedef struct {
    char *text;
    json_t *files; /* {path, first}, where `first` is the file's first line in `text` */
} WgslText;

/* Comments, #include lines, `requires` and `enable subgroups` become spaces. */
bool wgsl_read(Arena *arena, const ShaderSource *source, WgslText *wgsl, Error *err);
/* The file that a line of the joined text is from. `line` becomes its number there. */
const char *wgsl_file(const WgslText *wgsl, size_t *line);
/* "path:line" for a line of the joined text. */
const char *wgsl_place(Arena *arena, const WgslText *wgsl, size_t line);
size_t wgsl_line_at(const WgslText *wgsl, const char *at);

typedef struct {
    json_t *entries;   /* names of the compute entry points */
    json_t *overrides; /* "name=value" for each that the defines set */
} WgslInterface;

/* Also readies the text's overrides for naga, which then takes each by name, even with an @id. */
bool wgsl_scan(Arena *arena, WgslText *wgsl, const json_t *defines, WgslInterface *found,
               Error *err);

/* Sets `err` from what naga printed, with the user's file and line. */
void wgsl_explain(Arena *arena, const WgslText *wgsl, char *output, Error *err);

/* Rewrites naga's module so that the whole workgroup zeroes workgroup memory. */
void wgsl_share_zeroing(Shader *shader);
