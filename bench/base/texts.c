#include "base/texts.h"

#include "base/json.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

Texts texts_split(Arena *arena, const char *text, char separator) {
    Texts parts = {0};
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
            LIST_ADD(arena, parts, arena_format(arena, "%.*s", (int)(last - text), text));
        text = *end ? end + 1 : end;
    }
    return parts;
}

const char *texts_join(Arena *arena, Texts texts, const char *separator) {
    size_t size = 1;
    LIST_EACH(text, texts)
        size += strlen(*text) + strlen(separator);
    char *joined = arena_allocate(arena, size, 1), *end = joined;
    LIST_EACH(text, texts)
        end = stpcpy(stpcpy(end, text == texts.items ? "" : separator), *text);
    return joined;
}

Texts texts_copy(Arena *arena, Texts texts) {
    Texts copy = {0};
    LIST_EACH(text, texts)
        LIST_ADD(arena, copy, arena_format(arena, "%s", *text));
    return copy;
}

bool texts_has(Texts texts, const char *text) {
    LIST_EACH(item, texts)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

void texts_merge(Arena *arena, Texts *texts, Texts more) {
    LIST_EACH(text, more)
        if (!texts_has(*texts, *text))
            LIST_ADD(arena, *texts, *text);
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

bool texts_unknown(const char *what, const char *name, Texts known, Error *err) {
    Arena arena = {0};
    const char *hint = ".";
    size_t nearest = MAX(2, strlen(name) / 2) + 1;
    LIST_EACH(choice, known) {
        size_t distance = edit_distance(name, *choice);
        if (distance < nearest) {
            nearest = distance;
            hint = arena_format(&arena, "; did you mean '%s'?", *choice);
        }
    }
    error_set(err, ERROR_USAGE, "unknown %s '%.200s'%s Choices: %s", what, name, hint,
              texts_join(&arena, known, ", "));
    arena_free(&arena);
    return false;
}

bool texts_check(const char *what, Texts names, Texts known, Error *err) {
    LIST_EACH(name, names)
        if (!texts_has(known, *name))
            return texts_unknown(what, *name, known, err);
    return true;
}

Texts texts_from_json(Arena *arena, const json_t *array) {
    Texts texts = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            LIST_ADD(arena, texts, json_string_value(json_array_get(array, i)));
        else
            LIST_ADD(arena, texts, "");
    return texts;
}

Texts texts_of_keys(Arena *arena, const json_t *object) {
    Texts keys = {0};
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value)
        LIST_ADD(arena, keys, key);
    return keys;
}

json_t *texts_to_json(Texts texts) {
    json_t *array = json_array();
    LIST_EACH(text, texts)
        json_array_append_new(array, json_text(*text));
    return array;
}
