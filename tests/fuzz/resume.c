/* A results folder to resume. The input is a byte of flags, and then run.json and the three tables,
 * separated by '|'. Flag i gives table i its true header and pads its lines to the full width. */
#include "fuzz.h"

#include "results/folder.h"
#include "results/table.h"

#include <stdio.h>

static const Table *const TABLES[] = {&RESULTS_TABLE, &PASSES_TABLE, &SAMPLES_TABLE};

static const char *dressed(Arena *arena, const Table *table, const char *lines) {
    char *text = NULL;
    size_t size, cells = 1;
    FILE *out = open_memstream(&text, &size);
    table_write_header(table, out);
    for (; *lines; lines++) {
        while (*lines == '\n' && cells++ < table->column_count)
            fputc(',', out);
        cells = *lines == '\n' ? 1 : cells + (*lines == ',');
        fputc(*lines, out);
    }
    fclose(out);
    return arena_adopt(arena, text);
}

static const char *content(Arena *arena, const Table *table) {
    Error err;
    const char *path = arena_format(arena, "%s/%s", fuzz_folder(arena), table->file);
    const char *text = file_read(arena, path, GIB, NULL, &err);
    REQUIRE(text);
    return text;
}

static Results *resume(Arena *arena, Error *err) {
    return results_open(fuzz_folder(arena), true, arena_json(arena, json_object()), err);
}

/* A row that is added is there the next time, under a number of its own, with its samples. */
static void require_goes_on(Arena *arena, Results *results) {
    Error err;
    json_t *row = arena_json(arena, json_pack("{s:s, s:s, s:s, s:[f]}", "api", "vulkan", "config",
                                              "new", "key", "added", "raw_us", 1.5));
    REQUIRE(results_add(results, row, &err));
    results_close(&results);
    const char *samples = content(arena, &SAMPLES_TABLE);
    results = resume(arena, &err);
    REQUIRE(results && json_object_get(results_finished(results), "added"));
    REQUIRE(strcmp(samples, content(arena, &SAMPLES_TABLE)) == 0);
    results_close(&results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error err = {0};
    Input input = {(const char *)data, size};
    unsigned flags = take_byte(&input);
    const char *texts[COUNT_OF(TABLES)];
    put_text(&arena, "run.json", take_text(&arena, &input, '|'));
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        const char *text = take_text(&arena, &input, '|');
        texts[i] = flags >> i & 1 ? dressed(&arena, TABLES[i], text) : text;
        put_text(&arena, TABLES[i]->file, texts[i]);
    }
    Results *results = resume(&arena, &err);
    if (results) {
        require_goes_on(&arena, results);
    } else {
        REQUIRE(err.kind == ERROR_USAGE && *err.text);
        for (size_t i = 0; i < COUNT_OF(TABLES); i++)
            REQUIRE(strcmp(texts[i], content(&arena, TABLES[i])) == 0);
    }
    arena_free(&arena);
    return 0;
}
