/* Writing and resuming a results folder. */
#include "unit.h"

#include "platform/file.h"
#include "results/folder.h"

#include <stdio.h>

static const char *const FILES[] = {"samples.csv", "passes.csv", "results.csv"};

static const char *content(const char *name) {
    return file_read(&arena, arena_format(&arena, "%s/%s", test_folder(), name), MIB, NULL, &err);
}

/* Opens the folder, adds a row unless `config` is NULL, and returns the rows that it found. */
static json_t *visit_as(const char *run, bool resume, const char *config, const char *key) {
    Results *results = results_open(test_folder(), resume, parsed(run), &err);
    remove(arena_format(&arena, "%s/.lock", test_folder()));
    if (!results)
        return NULL;
    json_t *found = arena_json(&arena, json_deep_copy(results_finished(results)));
    json_t *row = parsed("{'status': 'ok', 'api': 'vulkan', 'detail': 'why', 'raw_us': [1.5, 2.5],"
                         " 'passes': [{'pass': 'only'}]}");
    if (config) {
        json_set_text(row, "config", config);
        json_set_text(row, "key", key);
        assert_ok(results_add(results, row, &err));
    }
    results_close(&results);
    return found;
}

static json_t *visit(bool resume, const char *config, const char *key) {
    return visit_as("{'seed': 1}", resume, config, key);
}

TEST(results_are_only_added_to_by_resuming) {
    assert_ok(visit(false, "a", "k1"));
    const char *before = content("results.csv");
    assert_refused(visit(false, "b", "k2"), ERROR_USAGE, "already holds results");
    assert_string_equal(content("results.csv"), before);
    assert_non_null(json_object_get(visit(true, "b", "k2"), "k1"));
    assert_string_equal(content("samples.csv"),
                        "row,key,sample,us\n1,k1,0,1.5\n1,k1,1,2.5\n2,k2,0,1.5\n2,k2,1,2.5\n");
    assert_says(content("run.json"), "\"earlier\"");
}

TEST(only_the_last_row_of_a_configuration_is_finished) {
    assert_ok(visit(true, "a", "old") && visit(true, "a", "new"));
    const json_t *found = visit(true, NULL, NULL);
    assert_int_equal(json_object_size(found), 1);
    assert_non_null(json_object_get(found, "new"));
}

TEST(another_cards_rows_are_not_finished_except_for_a_shard) {
    const char *first = "{'device': {'uuid': 'a'}}", *second = "{'device': {'uuid': 'b'}}";
    assert_ok(visit_as(first, true, "a", "k1"));
    assert_int_equal(json_object_size(visit_as(second, true, "a", "k2")), 0);
    assert_non_null(json_object_get(visit_as(first, true, NULL, NULL), "k1"));
    assert_non_null(json_object_get(visit_as(second, true, NULL, NULL), "k2"));
    const char *shard = "{'device': {'uuid': 'c'}, 'shard': '1/2'}";
    assert_non_null(json_object_get(visit_as(shard, true, NULL, NULL), "k2"));
    const char *browser = "{'device': {'uuid': 'a', 'kind': 'webgpu'}}";
    assert_int_equal(json_object_size(visit_as(browser, true, NULL, NULL)), 0);
}

/* The files are written in turn, so a kill leaves earlier ones whole and later ones untouched. */
TEST(a_kill_at_any_byte_costs_only_the_unfinished_row) {
    const char *before[COUNT_OF(FILES)], *after[COUNT_OF(FILES)];
    assert_ok(visit(false, "a", "k1"));
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        before[i] = content(FILES[i]);
    assert_ok(visit(true, "b", "k2"));
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        after[i] = content(FILES[i]);
    for (size_t torn = 0; torn < COUNT_OF(FILES); torn++)
        for (size_t size = strlen(before[torn]); size < strlen(after[torn]); size++) {
            test_file("run.json", "{\"format\": 1}");
            for (size_t i = 0; i < COUNT_OF(FILES); i++)
                test_file(FILES[i], i < torn ? after[i] : before[i]);
            test_file(FILES[torn], arena_format(&arena, "%.*s", (int)size, after[torn]));
            bool whole = torn + 1 == COUNT_OF(FILES) && size + 1 == strlen(after[torn]);
            assert_int_equal(json_object_size(visit(true, whole ? NULL : "b", "k2")), 1 + whole);
            for (size_t i = 0; i < COUNT_OF(FILES); i++)
                assert_string_equal(content(FILES[i]), after[i]);
        }
}

TEST(a_torn_header_is_written_again) {
    assert_ok(visit(false, NULL, NULL));
    const char *header = content("results.csv");
    test_file("results.csv", "row,conf");
    assert_ok(visit(true, NULL, NULL));
    assert_string_equal(content("results.csv"), header);
}

TEST(a_file_that_is_not_ours_is_left_as_it_is) {
    static const char *const FOREIGN[] = {"row,config\n1,a\n", "row;key\n7;x\n", "notes"};
    assert_ok(visit(false, "a", "k1"));
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const char *own = content(FILES[i]);
        for (size_t k = 0; k < COUNT_OF(FOREIGN); k++) {
            test_file(FILES[i], FOREIGN[k]);
            assert_refused(visit(true, NULL, NULL), ERROR_USAGE, FILES[i]);
            assert_string_equal(content(FILES[i]), FOREIGN[k]);
        }
        test_file(FILES[i], own);
    }
    test_file("run.json", "{\"format\": 2}");
    assert_refused(visit(true, NULL, NULL), ERROR_USAGE, "not of format 1");
}

TEST(gzipped_results_are_not_hidden) {
    assert_ok(visit(false, "a", "k1"));
    rename(arena_format(&arena, "%s/results.csv", test_folder()),
           arena_format(&arena, "%s/results.csv.gz", test_folder()));
    assert_refused(visit(true, NULL, NULL), ERROR_USAGE, "unpack");
}

SUITE(folder, CASE(results_are_only_added_to_by_resuming),
      CASE(only_the_last_row_of_a_configuration_is_finished),
      CASE(a_kill_at_any_byte_costs_only_the_unfinished_row), CASE(a_torn_header_is_written_again),
      CASE(a_file_that_is_not_ours_is_left_as_it_is), CASE(gzipped_results_are_not_hidden),
      CASE(another_cards_rows_are_not_finished_except_for_a_shard))
