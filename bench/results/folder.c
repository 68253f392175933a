#include "results/folder.h"

#include "base/text.h"
#include "platform/file.h"
#include "results/table.h"

#include <stdlib.h>
#include <string.h>

#define RUN_FILE "run.json"

enum { RESULTS, PASSES, SAMPLES, TABLE_COUNT };

struct Results {
    Arena arena;
    const char *path;
    FolderLock *lock;
    Table tables[TABLE_COUNT];
    json_t *run;
    json_t *latest; /* this device's rows, by configuration and data */
    json_t *finished;
    uint64_t last_row;
};

static const char *file_in(Results *results, Arena *arena, const char *name) {
    return arena_format(arena, "%s/%s", results->path, name);
}

static bool append(Results *results, const Table *table, const json_t *rows, Error *err) {
    Arena arena = {0};
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return FAIL(err, ERROR_FAILED, "out of memory");
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_write_row(table, json_array_get(rows, i), out);
    fclose(out);
    bool ok = file_append(file_in(results, &arena, table->file), text, size, err);
    free(text);
    arena_free(&arena);
    return ok;
}

const char *results_api(const json_t *device) {
    const char *kind = json_get_text(device, "kind");
    return *kind ? kind : "vulkan";
}

static bool is(const json_t *object, const char *key, const char *text) {
    return strcmp(json_get_text(object, key), text) == 0;
}

/* A row's card is that of the last run on its model that began no later than it. */
static const char *card_of(const Results *results, const json_t *row) {
    const char *card = "";
    size_t i;
    json_t *run;
    json_array_foreach(json_object_get(results->run, "earlier"), i, run) {
        const json_t *device = json_object_get(run, "device");
        if (is(device, "name", json_get_text(row, "device")) &&
            json_get_number(run, "first_row") <= json_get_number(row, "row"))
            card = json_get_text(device, "uuid");
    }
    return card;
}

/* A shard may go on with any card of its model, as a scheduler deals them out. */
static bool is_of_this_device(const Results *results, const json_t *row) {
    const json_t *device = json_object_get(results->run, "device");
    const char *shard = json_get_text(results->run, "shard");
    return is(device, "name", json_get_text(row, "device")) &&
           is(row, "api", results_api(device)) &&
           ((*shard && !text_ends_with(shard, "/1")) || is(device, "uuid", card_of(results, row)));
}

static bool remember(void *context, json_t *row) {
    Results *results = context;
    uint64_t number;
    if (!json_whole(json_object_get(row, "row"), UINT64_C(1) << 53, &number))
        return true;
    results->last_row = MAX(results->last_row, number);
    if (!is_of_this_device(results, row))
        return true;
    Arena arena = {0};
    const char *name =
        arena_format(&arena, "%s\n%s\n%.0f", json_get_text(row, "config"),
                     json_get_text(row, "dataset_hash"), json_get_number(row, "seed"));
    if (json_get_number(json_object_get(results->latest, name), "row") <= (double)number)
        json_object_set(results->latest, name, row);
    arena_free(&arena);
    return true;
}

static bool has_its_result(void *context, json_t *detail) {
    const Results *results = context;
    return json_get_number(detail, "row") <= (double)results->last_row;
}

typedef struct {
    char *text; /* NULL where the file needs no change */
    size_t size;
} Draft;

/* Gzipped passes and samples stay as they are, and readers join them to the plain ones. */
static bool draft_table(Results *results, size_t index, Draft *draft, Error *err) {
    Arena *arena = &results->arena;
    const char *path = file_in(results, arena, results->tables[index].file);
    Mapping file = {.bytes = ""};
    if (file_exists(path) && !file_map(path, &file, err))
        return false;
    if (index == RESULTS && !file.size && file_exists(arena_format(arena, "%s.gz", path)))
        return FAIL(err, ERROR_USAGE, "cannot resume: unpack %s.gz first", path);
    Restoration params = {file.bytes, file.size, index == RESULTS ? remember : has_its_result,
                          results, open_memstream(&draft->text, &draft->size)};
    bool ok = params.out ? table_restore(&results->tables[index], arena, &params, err)
                         : FAIL(err, ERROR_FAILED, "out of memory");
    if (params.out && fclose(params.out) != 0)
        ok = FAIL(err, ERROR_FAILED, "out of memory");
    arena_adopt(arena, draft->text);
    if (ok && draft->size == file.size && memcmp(draft->text, file.bytes, file.size) == 0)
        draft->text = NULL;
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
    for (size_t i = 0; i < TABLE_COUNT; i++)
        found |= file_exists(file_in(results, &results->arena, results->tables[i].file));
    return found;
}

/* Everything is read and judged before anything is changed. */
static bool start(Results *results, bool resume, Error *err) {
    if (holds_results(results)) {
        if (!resume)
            return FAIL(err, ERROR_USAGE,
                        "%s already holds results; choose another folder, or go on with them by "
                        "run --resume",
                        results->path);
        if (!carry_over_run(results, err))
            return false;
    }
    Draft drafts[TABLE_COUNT] = {0};
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (!draft_table(results, i, &drafts[i], err))
            return false;
    json_set_count(results->run, "first_row", results->last_row + 1);
    if (!results_note(results, NULL, err))
        return false;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const char *path = file_in(results, &results->arena, results->tables[i].file);
        if (drafts[i].text && !file_replace(path, drafts[i].text, drafts[i].size, err))
            return false;
    }
    const char *name;
    json_t *row;
    json_object_foreach(results->latest, name, row)
        json_object_set(results->finished, json_get_text(row, "key"), row);
    return true;
}

Results *results_open(const char *path, bool resume, json_t *run, Error *err) {
    Results *results = allocate(1, sizeof *results);
    Arena *arena = &results->arena;
    results->path = path;
    results->tables[RESULTS] = RESULTS_TABLE;
    results->tables[PASSES] = PASSES_TABLE;
    results->tables[SAMPLES] = SAMPLES_TABLE;
    results->run = arena_json(arena, json_pack("{s:i}", "format", RESULTS_FORMAT));
    results->latest = arena_json(arena, json_object());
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
    /* A row is not finished until its passes and samples are written. */
    bool ok =
        append(results, &results->tables[SAMPLES], samples, err) &&
        append(results, &results->tables[PASSES], passes, err) &&
        append(results, &results->tables[RESULTS], arena_json(&arena, json_pack("[O]", row)), err);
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
