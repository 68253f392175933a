/* What the front ends share. */
#include "base/text.h"
#include "platform/file.h"
#include "script/script.h"
#include "shader/frontend.h"

#include <float.h>
#include <string.h>

char *source_read(Arena *arena, const char *path, Error *err) {
    static const char MARK[] = "\xef\xbb\xbf";
    size_t size;
    char *text = file_read(arena, path, SHADER_MOST_BYTES, &size, err);
    if (!text)
        return NULL;
    if (strlen(text) != size) {
        error_set(err, ERROR_FAILED, "%s is not UTF-8 text; was it saved as UTF-16?", path);
        return NULL;
    }
    return strncmp(text, MARK, strlen(MARK)) == 0 ? text + strlen(MARK) : text;
}

const char *source_find(Arena *arena, const ShaderSource *source, const char *includer,
                        const char *name) {
    const char *path = arena_format(arena, "%s/%s", path_folder(arena, includer), name);
    if (!file_exists(path))
        path = script_find(arena, source->folders, name);
    if (path && source->included)
        json_array_append_new(source->included, json_text(path));
    return path;
}

const char *source_tidy(Arena *arena, const char *text) {
    char *tidy = arena_allocate(arena, strlen(text) + 2, 1), *end = tidy;
    for (bool gap = false; *text;) {
        size_t length = strcspn(text, "\n"), used = length;
        while (used && strchr(" \t\r", text[used - 1]))
            used--;
        if (used && gap && end > tidy)
            *end++ = '\n';
        if (used)
            end = stpcpy(stpncpy(end, text, used), "\n");
        gap = !used;
        text += length + (text[length] != '\0');
    }
    return tidy;
}

const char *entry_choose(Texts names, const char *wanted, Error *err) {
    if (!names.count) {
        error_set(err, ERROR_FAILED, "it has no compute entry point");
        return NULL;
    }
    const char *entry = wanted ? wanted : names.count == 1 ? names.items[0] : "main";
    if (texts_has(names, entry))
        return entry;
    texts_unknown("compute entry point", entry, names, err);
    if (!wanted)
        error_prefix(err, "the pass needs entry = \"NAME\"");
    return NULL;
}

bool define_number(const json_t *define, double *value) {
    Error ignored;
    *value = json_is_boolean(define) ? json_is_true(define) : json_number_value(define);
    return !json_is_string(define) ||
           text_to_number(json_string_value(define), -DBL_MAX, DBL_MAX, value, &ignored);
}
