#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool text_ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcmp(text + length - tail, ending) == 0;
}

const char *text_after_mark(const char *text, size_t *size) {
    static const char MARK[] = "\xef\xbb\xbf";
    size_t length = *size >= strlen(MARK) && !memcmp(text, MARK, strlen(MARK)) ? strlen(MARK) : 0;
    *size -= length;
    return text + length;
}

const char *text_printable(Arena *arena, const char *text) {
    char *line = arena_format(arena, "%s", json_string_value(arena_json(arena, json_text(text))));
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    return line;
}

const char *text_for_shell(Arena *arena, const char *word) {
    static const char PLAIN[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:";
    if (*word && !word[strspn(word, PLAIN)])
        return word;
    const char *quoted = "'";
    for (; *word; word++)
        quoted = *word == '\'' ? arena_format(arena, "%s'\\''", quoted)
                               : arena_format(arena, "%s%c", quoted, *word);
    return arena_format(arena, "%s'", quoted);
}

bool text_to_count(const char *text, uint64_t most, uint64_t *count, Error *err) {
    static const char SUFFIXES[] = "KMG";
    char *end;
    double number = strtod(text, &end);
    const char *suffix = *end ? strchr(SUFFIXES, toupper((unsigned char)*end)) : NULL;
    if (suffix) {
        number = ldexp(number, 10 * (int)(suffix - SUFFIXES + 1));
        end++;
    }
    if (!isdigit((unsigned char)*text) || *end || strpbrk(text, "xX") || number != floor(number))
        return FAIL(err, ERROR_USAGE, "'%s' is not a whole number such as 4096, 64K or 4M", text);
    if (number > (double)most)
        return FAIL(err, ERROR_USAGE, "%s is past the limit of %" PRIu64, text, most);
    *count = (uint64_t)number;
    return true;
}

bool text_to_number(const char *text, double least, double most, double *number, Error *err) {
    char *end;
    *number = strtod(text, &end) + 0.0; /* turns -0 into 0 */
    if (end == text || *end || !(*number >= least && *number <= most))
        return FAIL(err, ERROR_USAGE, "'%s' is not a number from %g to %g", text, least, most);
    return true;
}

const char *text_from_count(Arena *arena, uint64_t count) {
    if (count && count % MIB == 0)
        return arena_format(arena, "%" PRIu64 "M", count / MIB);
    if (count >= 16 * KIB && count % KIB == 0)
        return arena_format(arena, "%" PRIu64 "K", count / KIB);
    return arena_format(arena, "%" PRIu64, count);
}

bool text_check_fields(const json_t *object, const char *fields, Error *err) {
    Arena arena = {0};
    Texts known = texts_split(&arena, fields, ' '), keys = texts_of_keys(&arena, object);
    bool ok = true;
    LIST_EACH(key, keys)
        ok = ok && (texts_has(known, *key) || texts_unknown("field", *key, known, err));
    arena_free(&arena);
    return ok;
}
