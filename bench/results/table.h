/* CSV tables whose rows are JSON objects. A row is always one line. Pure. */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef enum { COLUMN_TEXT, COLUMN_NUMBER } ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
} Column;

typedef struct {
    const char *file;
    const Column *columns;
    size_t column_count;
} Table;

extern const Table RESULTS_TABLE, PASSES_TABLE, SAMPLES_TABLE;

void table_write_header(const Table *table, FILE *out);
/* Whether `text` is what is left of a header whose writing was cut short. */
bool table_starts_header(const Table *table, const char *text, size_t size);
/* Text that a spreadsheet would take for a formula, or that starts with an apostrophe, gets an
 * apostrophe before it. */
void table_write_row(const Table *table, const json_t *row, FILE *out);

/* Calls `visit`, unless NULL, on each row after the header; it borrows the row. Empty cells are
 * left out of it. Anything but this table's header and width is ERROR_USAGE. */
bool table_read(const Table *table, const char *text, size_t size,
                void (*visit)(void *context, json_t *row), void *context, Error *err);
