/* CSV tables whose rows are JSON objects. A row is always one line. Pure. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef enum { COLUMN_TEXT, COLUMN_NUMBER } ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
    const char *before; /* what rows from before it was added hold; NULL if it was always there */
} Column;

typedef struct {
    const char *file;
    const Column *columns; /* the first two mark a line as the header */
    size_t column_count;
    const char *endings; /* optional: the words that the last column holds, so that a cut shows */
} Table;

extern const Table RESULTS_TABLE, PASSES_TABLE, SAMPLES_TABLE;

void table_write_header(const Table *table, FILE *out);
/* Text that a spreadsheet would take for a formula, or that starts with an apostrophe, gets an
 * apostrophe before it. */
void table_write_row(const Table *table, const json_t *row, FILE *out);

typedef struct {
    const char *text; /* as this or an earlier release wrote it, or a spreadsheet saved it */
    size_t size;
    /* Whether the row stays. It is borrowed, and has no members for empty cells. */
    bool (*keep)(void *context, json_t *row);
    void *context;
    FILE *out;
} Restoration;

/* Writes a stored table again in a form that rows can be appended to, less a last line that was cut
 * short. Columns that `table` lacks are added to it, from `arena`. Damage is ERROR_USAGE. */
bool table_restore(Table *table, Arena *arena, const Restoration *params, Error *err);
