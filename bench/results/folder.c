#include "results/folder.h"

#include "base/text.h"
#include "platform/file.h"
#include "results/table.h"

#include <stdlib.h>
#include <string.h>

#define RUN_FILE "run.json"

/* results.csv comes last: a row is not finished until its passes and samples are written. */
static const Table *const TABLES[] = {&SAMPLES_TABLE, &PASSES_TABLE, &RESULTS_TABLE};

struct Results {
    Arena arena;
    const char *path;
    FolderLock *lock;
    json_t *run;
    json_t *current; /* by device and config */
    json_t *finished;
    uint64_t last_row;
};

static const char *file_in(Results *results, Arena *arena, const char *name) {
    return arena_format(arena, "%s/%s", results->path, name);
}

/* Appends `rows`, or the header where that is NULL. */
static bool append(Results *results, const Table *table, const json_t *rows, Error *err) {
    Arena arena = {0};
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return FAIL(err, ERROR_FAILED, "out of memory");
    if (!rows)
        table_write_header(table, out);
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_write_row(table, json_array_get(rows, i), out);
    fclose(out);
    bool ok = file_append(file_in(results, &arena, table->file), text, size, err);
    free(text);
    arena_free(&arena);
    return ok;
}

static void remember(void *context, json_t *row) {
    Results *results = context;
    Arena arena = {0};
    uint64_t number;
    if (json_whole(json_object_get(row, "row"), UINT32_MAX, &number))
        results->last_row = MAX(results->last_row, number);
    json_object_set(
        results->current,
        arena_format(&arena, "%s\n%s", json_get_text(row, "device"), json_get_text(row, "config")),
        row);
    arena_free(&arena);
}

static uint64_t line_start(const char *text, uint64_t end) {
    while (end && text[end - 1] != '\n')
        end--;
    return end;
}

/* How much of a table to keep: its whole lines, and of passes and samples only finished rows'. */
static bool inspect(Results *results, const Table *table, uint64_t *keep, Error *err) {
    const char *path = file_in(results, &results->arena, table->file);
    Mapping file;
    *keep = 0;
    if (!file_exists(path))
        return true;
    if (!file_map(path, &file, err))
        return false;
    const char *text = file.bytes;
    *keep = line_start(text, file.size);
    bool ok;
    if (!*keep) {
        ok = table_starts_header(table, text, file.size) ||
             FAIL(err, ERROR_USAGE, "it has no header line; was it saved by another program?");
    } else if (table == &RESULTS_TABLE) {
        ok = table_read(table, text, *keep, remember, results, err);
    } else {
        const char *header_end = memchr(text, '\n', *keep);
        ok = table_read(table, text, (size_t)(header_end - text) + 1, NULL, NULL, err);
        for (uint64_t start; *keep && (start = line_start(text, *keep - 1)); *keep = start)
            if (text[start] < '0' || text[start] > '9' ||
                strtoull(text + start, NULL, 10) <= results->last_row)
                break;
    }
    file_unmap(&file);
    return ok || FAIL_IN(err, "cannot resume %s", path);
}

/* The runs before this one stay on record, under `earlier`. */
static bool carry_over_run(Results *results, Error *err) {
    Arena *arena = &results->arena;
    size_t size;
    const char *path = file_in(results, arena, RUN_FILE),
               *text = file_read(arena, path, 64 * MIB, &size, err);
    if (!text)
        return FAIL_IN(err, "cannot resume");
    text = text_after_mark(text, &size);
    json_t *before = arena_json(arena, json_loadb(text, size, 0, NULL));
    if (json_get_number(before, "format") != RESULTS_FORMAT)
        return FAIL(err, ERROR_USAGE, "cannot resume: %s is not of format %d", path,
                    RESULTS_FORMAT);
    json_t *earlier = json_array();
    json_array_extend(earlier, json_object_get(before, "earlier"));
    json_object_del(before, "earlier");
    json_array_append(earlier, before);
    json_object_set_new(results->run, "earlier", earlier);
    return true;
}

static bool holds_results(Results *results) {
    bool found = file_exists(file_in(results, &results->arena, RUN_FILE));
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        found |= file_exists(file_in(results, &results->arena, TABLES[i]->file));
    return found;
}

/* Everything is read and judged before anything is changed. */
static bool start(Results *results, bool resume, Error *err) {
    uint64_t keep[COUNT_OF(TABLES)] = {0};
    if (holds_results(results)) {
        if (!resume)
            return FAIL(err, ERROR_USAGE,
                        "%s already holds results; choose another folder, or go on with them by "
                        "run --resume",
                        results->path);
        if (!carry_over_run(results, err))
            return false;
        for (size_t i = COUNT_OF(TABLES); i-- > 0;)
            if (!inspect(results, TABLES[i], &keep[i], err))
                return false;
    }
    if (!results_note(results, NULL, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        const char *path = file_in(results, &results->arena, TABLES[i]->file);
        if ((file_exists(path) && !file_truncate(path, keep[i], err)) ||
            (!keep[i] && !append(results, TABLES[i], NULL, err)))
            return false;
    }
    const char *name;
    json_t *row;
    json_object_foreach(results->current, name, row)
        json_object_set(results->finished, json_get_text(row, "key"), row);
    return true;
}

Results *results_open(const char *path, bool resume, json_t *run, Error *err) {
    Results *results = allocate(1, sizeof *results);
    Arena *arena = &results->arena;
    results->path = path;
    results->run = arena_json(arena, json_pack("{s:i}", "format", RESULTS_FORMAT));
    results->current = arena_json(arena, json_object());
    results->finished = arena_json(arena, json_object());
    json_object_update(results->run, run);
    results->lock = folder_create(path, err) ? folder_lock(path, err) : NULL;
    if (!results->lock || !start(results, resume, err))
        results_close(&results);
    return results;
}

void results_close(Results **results) {
    if (!*results)
        return;
    folder_unlock(&(*results)->lock);
    arena_free(&(*results)->arena);
    free(*results);
    *results = NULL;
}

const json_t *results_finished(const Results *results) {
    return results->finished;
}

bool results_add(Results *results, json_t *row, Error *err) {
    Arena arena = {0};
    json_t *samples = arena_json(&arena, json_array()), *passes = arena_json(&arena, json_array()),
           *item;
    json_set_count(row, "row", ++results->last_row);
    json_t *number = json_object_get(row, "row"), *key = json_object_get(row, "key");
    size_t i;
    json_array_foreach(json_object_get(row, "raw_us"), i, item)
        json_array_append_new(samples, json_pack("{s:O, s:O, s:I, s:O}", "row", number, "key", key,
                                                 "sample", (json_int_t)i, "us", item));
    json_array_foreach(json_object_get(row, "passes"), i, item) {
        json_t *pass =
            json_pack("{s:O, s:O, s:I}", "row", number, "key", key, "index", (json_int_t)i);
        json_object_update(pass, item);
        json_array_append_new(passes, pass);
    }
    bool ok = append(results, &SAMPLES_TABLE, samples, err) &&
              append(results, &PASSES_TABLE, passes, err) &&
              append(results, &RESULTS_TABLE, arena_json(&arena, json_pack("[O]", row)), err);
    arena_free(&arena);
    return ok;
}

bool results_note(Results *results, json_t *facts, Error *err) {
    Arena arena = {0};
    if (facts)
        json_object_update(results->run, facts);
    bool ok = file_replace_json(file_in(results, &arena, RUN_FILE), results->run, err);
    arena_free(&arena);
    return ok;
}
