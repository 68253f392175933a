/* The Lua sandbox. */
#include "unit.h"

#include "script/script.h"

static json_t *run(const char *source) {
    Texts folders = {0};
    LIST_ADD(&arena, folders, test_folder());
    return script_run(&arena,
                      &(ScriptCall){.path = test_file("it.lua", source), .folders = folders}, &err);
}

static void assert_returns(const char *source, const char *json) {
    const json_t *value = run(source);
    assert_ok(value);
    assert_string_equal(arena_adopt(&arena, json_dumps(value, 0)),
                        arena_adopt(&arena, json_dumps(parsed(json), 0)));
}

TEST(tables_become_lists_and_sorted_objects) {
    assert_returns(
        "return { z = 1, a = { 1.5, true, 'x' }, f = print, m = { 'b', size = 4 } }",
        "{'a': [1.5, true, 'x'], 'f': '<function>', 'm': {'1': 'b', 'size': 4}, 'z': 1}");
    assert_returns("return { 1, nil, 3 }", "{'1': 1, '3': 3}");
}

TEST(a_byte_order_mark_and_crlf_change_nothing) {
    assert_returns("\xef\xbb\xbf-- a comment\r\nreturn { 1 }\r\n", "[1]");
}

TEST(a_script_cannot_reach_the_system) {
    assert_returns("return { io, os, load, loadfile, dofile, require, package, debug }", "[]");
    assert_refused(run("\033Lua"), ERROR_FAILED, "binary chunk");
    assert_refused(run("return use('../it')"), ERROR_FAILED, "use: no ../it.lua");
}

TEST(a_module_runs_once) {
    test_file("counter.lua", "runs = (runs or 0) + 1 return {}");
    assert_returns("return { use('counter') == use('counter'), runs }", "[true, 1]");
    assert_refused(run("return use('it')"), ERROR_FAILED, "overflow");
}

TEST(random_numbers_repeat) {
    const char *source = "return { math.random(1 << 40) }";
    assert_true(json_equal(run(source), run(source)));
}

TEST(errors_name_the_file_and_line) {
    assert_refused(run("\nreturn {"), ERROR_FAILED, "it.lua:2:");
    assert_refused(run("\n\nreturn { nothing.x }"), ERROR_FAILED, "it.lua:3:");
    assert_refused(run("error({})"), ERROR_FAILED, "it.lua raised an error");
    assert_refused(run("return 3"), ERROR_FAILED, "must return a table");
    assert_refused(run("return nil, 'too small'"), ERROR_UNSUPPORTED, "too small");
}

TEST(tables_that_are_not_plain_data_are_refused) {
    assert_refused(run("local t = {} t.t = t return t"), ERROR_FAILED, "a cycle");
    assert_refused(run("return { 0 / 0 }"), ERROR_FAILED, "NaN");
    assert_refused(run("return { [1.5] = 1 }"), ERROR_FAILED, "a key");
    assert_refused(run("return { ('x'):rep(5000) }"), ERROR_FAILED, "too much text");
}

TEST(memory_is_capped) {
    assert_refused(run("return { ('x'):rep(1 << 27) }"), ERROR_FAILED, "memory limit of 64 MiB");
}

SUITE(script, CASE(tables_become_lists_and_sorted_objects),
      CASE(a_byte_order_mark_and_crlf_change_nothing), CASE(a_script_cannot_reach_the_system),
      CASE(a_module_runs_once), CASE(random_numbers_repeat), CASE(errors_name_the_file_and_line),
      CASE(tables_that_are_not_plain_data_are_refused), CASE(memory_is_capped))
