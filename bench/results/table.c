#include "results/table.h"

#include "base/text.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

void table_write_header(const Table *table, FILE *out) {
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(out, "%s%c", table->columns[i].name, i + 1 < table->column_count ? ',' : '\n');
}

bool table_starts_header(const Table *table, const char *text, size_t size) {
    Arena arena = {0};
    const char *header = table->columns[0].name;
    for (size_t i = 1; i < table->column_count; i++)
        header = arena_format(&arena, "%s,%s", header, table->columns[i].name);
    bool starts = size <= strlen(header) && memcmp(text, header, size) == 0;
    arena_free(&arena);
    return starts;
}

static void write_text(const char *text, FILE *out) {
    Arena arena = {0};
    const char *cell = text_printable(&arena, text);
    char first = cell[strspn(cell, " ")]; /* some programs trim a cell before they judge it */
    if (*cell == '\'' || (first && strchr("=+-@", first)))
        cell = arena_format(&arena, "'%s", cell);
    /* Some spreadsheets split at semicolons, where a formula could then begin. */
    if (strpbrk(cell, ",;\"") || *cell == ' ' || (*cell && cell[strlen(cell) - 1] == ' '))
        csv_fwrite(out, cell, strlen(cell));
    else
        fputs(cell, out);
    arena_free(&arena);
}

void table_write_row(const Table *table, const json_t *row, FILE *out) {
    for (size_t i = 0; i < table->column_count; i++) {
        const json_t *value = json_object_get(row, table->columns[i].name);
        if (json_is_string(value))
            write_text(json_string_value(value), out);
        else if (json_is_integer(value))
            fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else if (json_is_real(value))
            fprintf(out, "%.7g", json_real_value(value));
        else if (json_is_boolean(value))
            fputs(json_is_true(value) ? "true" : "false", out);
        fputc(i + 1 < table->column_count ? ',' : '\n', out);
    }
}

typedef struct {
    const Table *table;
    void (*visit)(void *context, json_t *row);
    void *context;
    json_t *row;
    size_t line, cell;
    bool ok;
    Error *err;
} Reading;

static void on_cell(void *bytes, size_t size, void *context) {
    Reading *reading = context;
    const char *text = size ? bytes : "";
    size_t index = reading->cell++;
    if (!reading->ok || index >= reading->table->column_count)
        return;
    const Column *column = &reading->table->columns[index];
    char *end;
    if (reading->line == 0) {
        if (strcmp(text, column->name) != 0)
            reading->ok = FAIL(reading->err, ERROR_USAGE,
                               "column %zu is not '%s'; was the file saved by another program?",
                               index + 1, column->name);
    } else if (size && column->type == COLUMN_TEXT) {
        json_set_text(reading->row, column->name, text + (*text == '\''));
    } else if (size) {
        json_set_number(reading->row, column->name, strtod(text, &end));
        if (*end)
            reading->ok = FAIL(reading->err, ERROR_USAGE, "row %zu: %s is not a number",
                               reading->line, column->name);
    }
}

static void on_row_end(int terminator, void *context) {
    (void)terminator;
    Reading *reading = context;
    if (reading->ok && reading->cell != reading->table->column_count)
        reading->ok = FAIL(reading->err, ERROR_USAGE, "row %zu has %zu cells, not %zu",
                           reading->line, reading->cell, reading->table->column_count);
    if (reading->ok && reading->line && reading->visit)
        reading->visit(reading->context, reading->row);
    json_decref(reading->row);
    reading->row = json_object();
    reading->cell = 0;
    reading->line++;
}

bool table_read(const Table *table, const char *text, size_t size,
                void (*visit)(void *context, json_t *row), void *context, Error *err) {
    Reading reading = {table, visit, context, json_object(), .ok = true, .err = err};
    struct csv_parser parser;
    bool empty = size == 0;
    text = text_after_mark(text, &size);
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    if ((csv_parse(&parser, text, size, on_cell, on_row_end, &reading) != size ||
         csv_fini(&parser, on_cell, on_row_end, &reading) != 0) &&
        reading.ok)
        reading.ok = FAIL(err, ERROR_USAGE, "row %zu: its quotes do not pair up", reading.line);
    if (reading.ok && !empty && !reading.line)
        reading.ok = FAIL(err, ERROR_USAGE, "it has no header");
    csv_free(&parser);
    json_decref(reading.row);
    return reading.ok;
}
