#include "unit.h"

#include "base/text.h"

TEST(counts_take_binary_suffixes) {
    static const struct {
        const char *text;
        uint64_t count;
    } GOOD[] = {{"0", 0},          {"4096", 4096},   {"64K", 65536}, {"4m", 4194304},
                {"1.5M", 1572864}, {"1e6", 1000000}, {"1G", GIB},    {"007", 7}};
    for (size_t i = 0; i < COUNT_OF(GOOD); i++) {
        uint64_t count = 1;
        assert_ok(text_to_count(GOOD[i].text, GIB, &count, &err));
        assert_int_equal(count, GOOD[i].count);
        assert_ok(text_to_count(text_from_count(&arena, count), GIB, &count, &err));
        assert_int_equal(count, GOOD[i].count);
    }
}

TEST(other_counts_are_refused) {
    static const char *const BAD[] = {"",    "K",    "-1",  "1.5", "4MB",
                                      "4 M", "0x10", "nan", "inf", "1e"};
    uint64_t count;
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_refused(text_to_count(BAD[i], GIB, &count, &err), ERROR_USAGE, "not a whole number");
    static const char *const LARGE[] = {"1073741825", "2G", "18446744073709551617", "1e999"};
    for (size_t i = 0; i < COUNT_OF(LARGE); i++)
        assert_refused(text_to_count(LARGE[i], GIB, &count, &err), ERROR_USAGE, "past the limit");
}

TEST(numbers_stay_in_range) {
    double number;
    assert_ok(text_to_number(".25", 0, 1, &number, &err));
    assert_near(number, 0.25, 0);
    assert_ok(text_to_number("-0", 0, 1, &number, &err));
    assert_false(signbit(number));
    static const char *const BAD[] = {"", "nan", "1.01", "-0.1", "50%", "half"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_refused(text_to_number(BAD[i], 0, 1, &number, &err), ERROR_USAGE, "from 0 to 1");
}

TEST(lists_lose_spaces_and_empty_parts) {
    assert_string_equal(texts_join(&arena, texts_split(&arena, " a, b c ,,d,", ','), "|"),
                        "a|b c|d");
    assert_int_equal(texts_split(&arena, " , ", ',').count, 0);
}

TEST(an_unknown_name_gets_the_nearest) {
    Texts known = texts_split(&arena, "global private staged", ' ');
    assert_refused(texts_unknown("method", "privat", known, &err), ERROR_USAGE, "mean 'private'?");
    assert_refused(texts_unknown("method", "STAGED", known, &err), ERROR_USAGE, "mean 'staged'?");
    assert_refused(texts_unknown("method", "zzzzzz", known, &err), ERROR_USAGE,
                   "'zzzzzz'. Choices: global, private, staged");
}

TEST(shell_words_stay_one_word) {
    assert_string_equal(text_for_shell(&arena, "a/b.c=1,2"), "a/b.c=1,2");
    assert_string_equal(text_for_shell(&arena, ""), "''");
    assert_string_equal(text_for_shell(&arena, "it's $(x)"), "'it'\\''s $(x)'");
}

TEST(printable_text_is_one_line_of_utf8) {
    assert_string_equal(text_printable(&arena, "Zürich\n\033[2J"), "Zürich  [2J");
    assert_string_equal(text_printable(&arena, "Z\xfcrich"), "Z?rich");
}

SUITE(text, CASE(counts_take_binary_suffixes), CASE(other_counts_are_refused),
      CASE(numbers_stay_in_range), CASE(lists_lose_spaces_and_empty_parts),
      CASE(an_unknown_name_gets_the_nearest), CASE(shell_words_stay_one_word),
      CASE(printable_text_is_one_line_of_utf8))
