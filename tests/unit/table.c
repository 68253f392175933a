#include "unit.h"

#include "results/table.h"

#include <stdlib.h>

static const Column COLUMNS[] = {{"name", COLUMN_TEXT}, {"value", COLUMN_NUMBER}};
static const Table TABLE = {"it.csv", COLUMNS, COUNT_OF(COLUMNS)};

static const char *line_of(json_t *row) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    table_write_row(&TABLE, arena_json(&arena, row), out);
    fclose(out);
    return arena_adopt(&arena, text);
}

static void collect(void *rows, json_t *row) {
    json_array_append(rows, row);
}

static json_t *rows_of(const char *text) {
    json_t *rows = arena_json(&arena, json_array());
    return table_read(&TABLE, text, strlen(text), collect, rows, &err) ? rows : NULL;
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

TEST(crlf_quotes_and_empty_lines_change_nothing) {
    assert_true(json_equal(rows_of("\"name\",value\r\n\r\n\"a\",1.5\r\n"),
                           parsed("[{'name': 'a', 'value': 1.5}]")));
}

TEST(another_table_is_refused) {
    assert_refused(rows_of("name;value\n"), ERROR_USAGE, "saved by another program");
    assert_refused(rows_of("name\n"), ERROR_USAGE, "1 cells, not 2");
    assert_refused(rows_of("name,value\na,1,2\n"), ERROR_USAGE, "row 1 has 3 cells");
    assert_refused(rows_of("name,value\na,fast\n"), ERROR_USAGE, "value is not a number");
    assert_refused(rows_of("name,value\n\"a,1\n"), ERROR_USAGE, "quotes");
    assert_refused(rows_of("\n\n"), ERROR_USAGE, "no header");
}

SUITE(table, CASE(text_stays_text_and_reads_back), CASE(a_row_is_one_line),
      CASE(numbers_keep_their_digits), CASE(crlf_quotes_and_empty_lines_change_nothing),
      CASE(another_table_is_refused))
