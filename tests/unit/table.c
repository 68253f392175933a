#include "unit.h"

#include "results/table.h"

#include <stdlib.h>

static const Column COLUMNS[] = {{"name", COLUMN_TEXT, NULL}, {"value", COLUMN_NUMBER, NULL}};
static const Table TABLE = {"it.csv", COLUMNS, COUNT_OF(COLUMNS), NULL};

static const char *line_of(json_t *row) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    table_write_row(&TABLE, arena_json(&arena, row), out);
    fclose(out);
    return arena_adopt(&arena, text);
}

static bool collect(void *rows, json_t *row) {
    return json_array_append(rows, row) == 0;
}

static const char *restored(Table table, const char *text, json_t *rows) {
    char *again = NULL;
    size_t size;
    Restoration params = {text, strlen(text), collect, rows, open_memstream(&again, &size)};
    bool ok = table_restore(&table, &arena, &params, &err);
    fclose(params.out);
    arena_adopt(&arena, again);
    return ok ? again : NULL;
}

static json_t *rows_of(const char *text) {
    json_t *rows = arena_json(&arena, json_array());
    return restored(TABLE, text, rows) ? rows : NULL;
}

TEST(text_stays_text_and_reads_back) {
    static const char *const CELLS[][2] = {
        {"plain", "plain"}, {"a,b", "\"a,b\""}, {"a;=b", "\"a;=b\""}, {"a\"b", "\"a\"\"b\""},
        {"=1+1", "'=1+1"},  {"+1", "'+1"},      {"-1", "'-1"},        {"@a", "'@a"},
        {"'a", "''a"},      {" =1", "' =1"},    {" a ", "\" a \""},   {"Zürich", "Zürich"}};
    for (size_t i = 0; i < COUNT_OF(CELLS); i++) {
        const char *line = line_of(json_pack("{s:s}", "name", CELLS[i][0]));
        assert_string_equal(line, arena_format(&arena, "%s,\n", CELLS[i][1]));
        const json_t *rows = rows_of(arena_format(&arena, "name,value\n%s", line));
        assert_string_equal(json_get_text(json_array_get(rows, 0), "name"), CELLS[i][0]);
    }
}

TEST(a_row_is_one_line) {
    assert_string_equal(line_of(json_pack("{s:s}", "name", "\t=a\r\nb")), "' =a  b,\n");
}

TEST(numbers_keep_their_digits) {
    assert_string_equal(line_of(json_pack("{s:I}", "value", (json_int_t)1 << 40)),
                        ",1099511627776\n");
    assert_string_equal(line_of(json_pack("{s:f, s:b}", "value", 12.34567, "name", 1)),
                        "true,12.34567\n");
}

TEST(a_spreadsheets_ways_change_nothing) {
    static const char *const SAVED[] = {"\"name\",value\r\n\r\n\"a\",1.5\r\n",
                                        "name,value\na,1.5",
                                        "name,value\ra,1.5\r,\r",
                                        "\xef\xbb\xbfname;value\na;1,5\n",
                                        "value\tname\n1.5\ta\n",
                                        "Title\n\nName, Value\na,1.5\n",
                                        "name,value\na,1.5\nb",
                                        "name,value\na,1.5\n\"b",
                                        "name,value\na,1.5\nb,1e"};
    for (size_t i = 0; i < COUNT_OF(SAVED); i++) {
        json_t *rows = arena_json(&arena, json_array());
        assert_string_equal(restored(TABLE, SAVED[i], rows), "name,value\na,1.5\n");
        assert_true(json_equal(rows, parsed("[{'name': 'a', 'value': 1.5}]")));
    }
}

TEST(added_columns_are_filled_in_and_unknown_ones_kept) {
    const Column columns[] = {COLUMNS[0], COLUMNS[1], {"kind", COLUMN_TEXT, "old"}};
    Table table = {"it.csv", columns, COUNT_OF(columns), "old new"};
    json_t *rows = arena_json(&arena, json_array());
    assert_string_equal(restored(table, "mine,name,value\n\"x,y\",a,1\n", rows),
                        "name,value,kind,mine\na,1,old,\"x,y\"\n");
    assert_string_equal(restored(table, "name,value,kind\na,1,ne", rows), "name,value,kind\n");
}

TEST(another_table_is_refused) {
    assert_refused(rows_of("name|value\n"), ERROR_USAGE, "no header");
    assert_refused(rows_of("name,value\na,1,2\n"), ERROR_USAGE, "line 2: 3 cells");
    assert_refused(rows_of("name,value\na,fast\n"), ERROR_USAGE, "value is not a number");
    assert_refused(rows_of("name,value\n\"a,1\n"), ERROR_USAGE, "quotes");
    assert_refused(rows_of("name;value\na;1.024\nb;0,5\n"), ERROR_USAGE, "commas and points");
    assert_refused(rows_of("\n\n"), ERROR_USAGE, "no header");
}

SUITE(table, CASE(text_stays_text_and_reads_back), CASE(a_row_is_one_line),
      CASE(numbers_keep_their_digits), CASE(a_spreadsheets_ways_change_nothing),
      CASE(added_columns_are_filled_in_and_unknown_ones_kept), CASE(another_table_is_refused))
