#include "results/table.h"

#include "base/text.h"
#include "base/texts.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_TITLE_LINES = 100 };

static void write_cell(const char *cell, FILE *out) {
    /* Some spreadsheets split at semicolons, where a formula could then begin. */
    if (strpbrk(cell, ",;\"") || *cell == ' ' || (*cell && cell[strlen(cell) - 1] == ' '))
        csv_fwrite(out, cell, strlen(cell));
    else
        fputs(cell, out);
}

static void end_cell(const Table *table, size_t index, FILE *out) {
    fputc(index + 1 < table->column_count ? ',' : '\n', out);
}

void table_write_header(const Table *table, FILE *out) {
    for (size_t i = 0; i < table->column_count; i++) {
        write_cell(table->columns[i].name, out);
        end_cell(table, i, out);
    }
}

static void write_text(const char *text, FILE *out) {
    Arena arena = {0};
    const char *cell = text_printable(&arena, text);
    char first = cell[strspn(cell, " ")]; /* some programs trim a cell before they judge it */
    if (*cell == '\'' || (first && strchr("=+-@", first)))
        cell = arena_format(&arena, "'%s", cell);
    write_cell(cell, out);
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
        end_cell(table, i, out);
    }
}

typedef struct {
    const char *text;
    size_t size, number;
    bool ended;
} Line;

/* Moves on to the next line before `end`, if there is one. */
static bool advance(Line *line, const char *end) {
    const char *at = line->text + line->size;
    if (line->ended)
        at += *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
    size_t size = 0;
    while (at + size < end && at[size] != '\n' && at[size] != '\r')
        size++;
    *line = (Line){at, size, line->number + 1, at + size < end};
    return at < end;
}

typedef struct {
    Arena *arena;
    Texts texts;
    bool blank;
} Cells;

static void on_cell(void *bytes, size_t size, void *context) {
    Cells *cells = context;
    LIST_ADD(cells->arena, cells->texts,
             size ? arena_format(cells->arena, "%.*s", (int)size, (const char *)bytes) : "");
    cells->blank &= !size;
}

/* False where quotes do not pair up. */
static bool split(Arena *arena, const Line *line, char separator, Cells *cells) {
    struct csv_parser parser;
    *cells = (Cells){.arena = arena, .blank = true};
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    bool ok = csv_parse(&parser, line->text, line->size, on_cell, NULL, cells) == line->size &&
              csv_fini(&parser, on_cell, NULL, cells) == 0;
    csv_free(&parser);
    return ok;
}

#define ABSENT SIZE_MAX

static size_t place_of(Texts names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcasecmp(names.items[i], name) == 0)
            return i;
    return ABSENT;
}

/* How a stored table is laid out. */
typedef struct {
    char separator;
    Texts names;
    size_t *places;              /* of each of the table's columns among them */
    Texts endings;               /* empty unless they are of its last column */
    bool has_points, has_commas; /* in its numbers so far */
} Layout;

static bool is_header(const Table *table, Arena *arena, const Line *line, Layout *layout) {
    Cells cells;
    for (const char *separator = ",;\t"; *separator; separator++)
        if (split(arena, line, *separator, &cells) &&
            place_of(cells.texts, table->columns[0].name) != ABSENT &&
            place_of(cells.texts, table->columns[1].name) != ABSENT) {
            *layout = (Layout){.separator = *separator, .names = cells.texts};
            return true;
        }
    return false;
}

static bool is_torn_header(const Table *table, Arena *arena, const char *text, size_t size) {
    const char *header = table->columns[0].name;
    for (size_t i = 1; i < table->column_count; i++)
        header = arena_format(arena, "%s,%s", header, table->columns[i].name);
    return size <= strlen(header) && memcmp(text, header, size) == 0;
}

/* Columns that a user or a later release added go after the table's own. */
static bool place_columns(Table *table, Arena *arena, Layout *layout, Error *err) {
    Texts names = layout->names;
    size_t count = table->column_count;
    Column *columns = arena_allocate(arena, count + names.count, sizeof *columns);
    bool *known = arena_allocate(arena, names.count, sizeof *known);
    layout->places = arena_allocate(arena, count + names.count, sizeof *layout->places);
    for (size_t i = 0; i < count; i++) {
        columns[i] = table->columns[i];
        layout->places[i] = place_of(names, columns[i].name);
        if (layout->places[i] != ABSENT)
            known[layout->places[i]] = true;
        else if (!columns[i].before)
            return FAIL(err, ERROR_USAGE, "it lacks the column '%s'", columns[i].name);
    }
    if (table->endings && layout->places[count - 1] == names.count - 1)
        layout->endings = texts_split(arena, table->endings, ' ');
    for (size_t i = 0; i < names.count; i++)
        if (!known[i]) {
            layout->places[count] = i;
            columns[count++] = (Column){.name = names.items[i]};
        }
    table->columns = columns;
    table->column_count = count;
    return true;
}

/* Where a comma is the decimal mark, spreadsheets separate by something else. */
static const char *with_decimal_point(Arena *arena, const char *number, Layout *layout) {
    const char *comma = layout->separator == ',' ? NULL : strchr(number, ',');
    layout->has_points |= strchr(number, '.') != NULL;
    layout->has_commas |= comma != NULL;
    return comma ? arena_format(arena, "%.*s.%s", (int)(comma - number), number, comma + 1)
                 : number;
}

static bool restore_row(const Table *table, Arena *arena, Layout *layout, const Line *line,
                        const Restoration *params, Error *err) {
    Cells cells;
    if (!split(arena, line, layout->separator, &cells))
        return !line->ended || FAIL(err, ERROR_USAGE, "its quotes do not pair up");
    size_t count = cells.texts.count, width = layout->names.count;
    if (cells.blank || (!line->ended && count < width))
        return true;
    if (count != width)
        return FAIL(err, ERROR_USAGE, "%zu cells, not %zu", count, width);
    if (!line->ended && layout->endings.count &&
        !texts_has(layout->endings, cells.texts.items[count - 1]))
        return true;

    json_t *row = arena_json(arena, json_object());
    const char **texts = arena_allocate(arena, table->column_count, sizeof *texts);
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        texts[i] = layout->places[i] == ABSENT ? "" : cells.texts.items[layout->places[i]];
        if (!*texts[i] && column->before)
            texts[i] = column->before;
        if (*texts[i] && column->type == COLUMN_NUMBER) {
            char *end;
            texts[i] = with_decimal_point(arena, texts[i], layout);
            json_set_number(row, column->name, strtod(texts[i], &end));
            if (*end)
                return (!line->ended && layout->places[i] == width - 1) ||
                       FAIL(err, ERROR_USAGE, "%s is not a number", column->name);
        } else if (*texts[i] && !json_object_get(row, column->name)) {
            json_set_text(row, column->name, texts[i] + (*texts[i] == '\''));
        }
    }
    if (layout->has_points && layout->has_commas)
        return FAIL(err, ERROR_USAGE, "numbers have both commas and points; save without grouping");
    if (params->keep(params->context, row))
        for (size_t i = 0; i < table->column_count; i++) {
            write_cell(texts[i], params->out);
            end_cell(table, i, params->out);
        }
    return true;
}

bool table_restore(Table *table, Arena *arena, const Restoration *params, Error *err) {
    size_t size = params->size;
    const char *text = text_after_mark(params->text, &size), *end = text + size;
    if (is_torn_header(table, arena, text, size)) {
        table_write_header(table, params->out);
        return true;
    }
    Line line = {.text = text};
    Layout layout;
    do {
        if (line.number == MOST_TITLE_LINES || !advance(&line, end))
            return FAIL(err, ERROR_USAGE,
                        "it has no header with the columns '%s' and '%s'; if another program "
                        "saved it, save it as CSV in UTF-8",
                        table->columns[0].name, table->columns[1].name);
    } while (!is_header(table, arena, &line, &layout));
    if (!place_columns(table, arena, &layout, err))
        return false;
    table_write_header(table, params->out);
    bool ok = true;
    while (ok && advance(&line, end)) {
        Arena scratch = {0};
        ok = restore_row(table, &scratch, &layout, &line, params, err);
        arena_free(&scratch);
    }
    return ok || FAIL_IN(err, "line %zu", line.number);
}
