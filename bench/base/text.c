#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

json_t *text_split(Arena *arena, const char *text, char separator) {
    json_t *parts = arena_json(arena, json_array());
    while (*text) {
        const char *end = text;
        while (*end && *end != separator)
            end++;
        const char *last = end;
        while (text < last && isspace((unsigned char)*text))
            text++;
        while (last > text && isspace((unsigned char)last[-1]))
            last--;
        if (last > text)
            json_append_text(parts, arena_format(arena, "%.*s", (int)(last - text), text));
        text = *end ? end + 1 : end;
    }
    return parts;
}

const char *text_join(Arena *arena, const json_t *list, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < json_array_size(list); i++)
        size += strlen(json_text_at(list, i)) + strlen(separator);
    char *joined = arena_allocate(arena, size, 1);
    char *end = joined;
    for (size_t i = 0; i < json_array_size(list); i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), json_text_at(list, i));
    return joined;
}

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

static size_t edit_distance(const char *a, const char *b) {
    size_t width = strnlen(b, LONGEST_COMPARED), height = strnlen(a, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < height; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            size_t change =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            size_t insert = MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = MIN(change, insert);
        }
    }
    return row[width];
}

bool text_unknown(const char *what, const char *name, const json_t *known, Error *err) {
    Arena arena = {0};
    const char *hint = ".";
    size_t nearest = MAX(2, strlen(name) / 2) + 1;
    for (size_t i = 0; i < json_array_size(known); i++) {
        size_t distance = edit_distance(name, json_text_at(known, i));
        if (distance < nearest) {
            nearest = distance;
            hint = arena_format(&arena, "; did you mean '%s'?", json_text_at(known, i));
        }
    }
    error_set(err, ERROR_USAGE, "unknown %s '%.200s'%s Choices: %s", what, name, hint,
              text_join(&arena, known, ", "));
    arena_free(&arena);
    return false;
}

bool text_check_members(const char *what, const json_t *names, const json_t *set, Error *err) {
    Arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(names); i++)
        ok = json_object_get(set, json_text_at(names, i)) ||
             text_unknown(what, json_text_at(names, i), json_keys(&arena, set), err);
    arena_free(&arena);
    return ok;
}

bool text_check_fields(const json_t *object, const char *fields, Error *err) {
    Arena arena = {0};
    const json_t *known = text_split(&arena, fields, ' '), *keys = json_keys(&arena, object);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(keys); i++)
        ok = json_list_has(known, json_text_at(keys, i)) ||
             text_unknown("field", json_text_at(keys, i), known, err);
    arena_free(&arena);
    return ok;
}
