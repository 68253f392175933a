/* Reads a WGSL file and its includes into the text that naga gets. */
#include "base/json.h"
#include "platform/file.h"
#include "shader/wgsl.h"

#include <ctype.h>
#include <string.h>

#define SPACES " \t\r\n"

enum { MOST_FILES = 256 };

static void blank(char *from, const char *to) {
    for (; from < to; from++)
        if (*from != '\n')
            *from = ' ';
}

static bool starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Block comments nest. One that never ends is left for naga to report. */
static void blank_comments(char *at) {
    while ((at = strchr(at, '/'))) {
        char *end = at + 1;
        if (*end == '/') {
            end += strcspn(end, "\r\n");
            blank(at, end);
        } else if (*end == '*') {
            end++;
            for (size_t depth = 1; depth;) {
                if (!*end)
                    return;
                bool opens = starts(end, "/*"), closes = starts(end, "*/");
                depth = depth + opens - closes;
                end += opens || closes ? 2 : 1;
            }
            blank(at, end);
        }
        at = end;
    }
}

static bool starts_directive(const char *text, const char *name) {
    return starts(text, name) && isspace((unsigned char)text[strlen(name)]);
}

/* Chrome needs `enable subgroups;`. naga refuses it, and has the built-ins without it. It refuses
 * some `requires` lines too, which only announce what is checked again where it is used. */
static void blank_directives(char *at) {
    static const char ENABLE[] = "enable", NAME[] = "subgroups";
    for (char *end; (end = strchr(at, ';')); at = end + 1) {
        at += strspn(at, SPACES);
        if (starts_directive(at, "requires"))
            blank(at, end + 1);
        if (!starts_directive(at, ENABLE))
            continue;
        char *list = at + strlen(ENABLE);
        for (char *item = list; item < end; item += strcspn(item, ",;") + 1) {
            item += strspn(item, SPACES);
            if (strcspn(item, SPACES ",;") == strlen(NAME) && starts(item, NAME)) {
                char *after = item + strlen(NAME) + strspn(item + strlen(NAME), SPACES);
                blank(item, after + (*after == ','));
                break;
            }
        }
        if (list + strspn(list, SPACES) == end)
            blank(at, end + 1);
    }
}

static void add_file(Arena *arena, json_t *paths, const char *path) {
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (strcmp(path_absolute(arena, json_text_at(paths, i)), path_absolute(arena, path)) == 0)
            return;
    json_append_text(paths, path);
}

/* Blanks the #include lines of one file, and adds what they name to `paths`. */
static bool take_includes(Arena *arena, const ShaderSource *source, const char *path, char *text,
                          json_t *paths, Error *err) {
    static const char INCLUDE[] = "#include";
    size_t line = 1;
    for (char *at = text, *end; *at; at = *end ? end + 1 : end, line++) {
        end = at + strcspn(at, "\n");
        at += strspn(at, " \t");
        if (!starts(at, INCLUDE))
            continue;
        const char *quote = at + strlen(INCLUDE) + strspn(at + strlen(INCLUDE), " \t");
        size_t length = *quote == '"' ? strcspn(quote + 1, "\"\n") : 0;
        if (!length || quote[1 + length] != '"')
            return FAIL(err, ERROR_FAILED, "%s:%zu: expected #include \"FILE\"", path, line);
        const char *name = arena_format(arena, "%.*s", (int)length, quote + 1);
        const char *found = source_find(arena, source, path, name);
        if (!found)
            return FAIL(err, ERROR_FAILED, "%s:%zu: '%s' is " SOURCE_NOT_FOUND, path, line, name);
        add_file(arena, paths, found);
        if (json_array_size(paths) > MOST_FILES)
            return FAIL(err, ERROR_FAILED, "%s:%zu: past the limit of %d included files", path,
                        line, MOST_FILES);
        blank(at, quote + length + 2);
    }
    return true;
}

static size_t count_lines(const char *from, const char *to) {
    size_t lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

bool wgsl_read(Arena *arena, const ShaderSource *source, WgslText *wgsl, Error *err) {
    json_t *paths = arena_json(arena, json_pack("[o]", json_text(source->path)));
    const char *texts[MOST_FILES];
    size_t count = 0, bytes = 1, first = 1;
    wgsl->files = arena_json(arena, json_array());
    do {
        const char *path = count ? json_text_at(paths, count) : source->path;
        char *text = source_read(arena, path, err);
        if (!text)
            return false;
        blank_comments(text);
        if (!take_includes(arena, source, path, text, paths, err))
            return false;
        blank_directives(text);
        json_array_append_new(wgsl->files, json_pack("{s:o, s:I}", "path", json_text(path), "first",
                                                     (json_int_t)first));
        first += count_lines(text, text + strlen(text)) + 1;
        bytes += strlen(text) + 1;
        texts[count++] = text;
    } while (count < json_array_size(paths));
    char *end = wgsl->text = arena_allocate(arena, bytes, 1);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? "\n" : ""), texts[i]);
    return true;
}

size_t wgsl_line_at(const WgslText *wgsl, const char *at) {
    return 1 + count_lines(wgsl->text, at);
}

const char *wgsl_file(const WgslText *wgsl, size_t *line) {
    size_t index = json_array_size(wgsl->files) - 1;
    while (index && json_get_count(json_array_get(wgsl->files, index), "first") > *line)
        index--;
    const json_t *file = json_array_get(wgsl->files, index);
    *line -= (size_t)json_get_count(file, "first") - 1;
    return json_get_text(file, "path");
}

const char *wgsl_place(Arena *arena, const WgslText *wgsl, size_t line) {
    const char *path = wgsl_file(wgsl, &line);
    return line ? arena_format(arena, "%s:%zu", path, line) : path;
}
