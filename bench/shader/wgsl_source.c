/* Reads a WGSL file and its includes into one text. */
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
char *wgsl_code(Arena *arena, const char *text) {
    char *code = arena_format(arena, "%s", text);
    for (char *at = code; (at = strchr(at, '/'));) {
        char *end = at + 1;
        if (*end == '/') {
            end += strcspn(end, "\r\n");
            blank(at, end);
        } else if (*end == '*') {
            end++;
            for (size_t depth = 1; depth;) {
                if (!*end)
                    return code;
                bool opens = starts(end, "/*"), closes = starts(end, "*/");
                depth = depth + opens - closes;
                end += opens || closes ? 2 : 1;
            }
            blank(at, end);
        }
        at = end;
    }
    return code;
}

static bool starts_directive(const char *text, const char *name) {
    return starts(text, name) && isspace((unsigned char)text[strlen(name)]);
}

/* naga refuses `enable subgroups;`, and has the built-ins without it; wgsl_build puts it back for
 * browsers. It refuses some `requires` lines too, which only announce what is used anyway. */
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

static void add_file(Arena *arena, WgslText *wgsl, const char *path) {
    LIST_EACH(file, wgsl->files)
        if (strcmp(path_absolute(arena, file->path), path_absolute(arena, path)) == 0)
            return;
    LIST_ADD(arena, wgsl->files, (WgslFile){.path = path});
}

/* Blanks the #include lines of one file, and adds what they name to the files. */
static bool take_includes(Arena *arena, const ShaderSource *source, const char *path, char *text,
                          WgslText *wgsl, Error *err) {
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
        add_file(arena, wgsl, found);
        if (wgsl->files.count > MOST_FILES)
            return FAIL(err, ERROR_FAILED, "%s:%zu: past the limit of %d included files", path,
                        line, MOST_FILES);
        blank(at, quote + length + 2);
    }
    return true;
}

size_t wgsl_line_at(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

bool wgsl_read(Arena *arena, const ShaderSource *source, WgslText *wgsl, Error *err) {
    *wgsl = (WgslText){0};
    add_file(arena, wgsl, source->path);
    Texts texts = {0};
    for (size_t i = 0, line = 1; i < wgsl->files.count; i++) {
        const char *path = wgsl->files.items[i].path;
        char *text = source_read(arena, path, err);
        if (!text)
            return false;
        char *code = wgsl_code(arena, text), *kept = arena_format(arena, "%s", code);
        if (!take_includes(arena, source, path, kept, wgsl, err))
            return false;
        blank_directives(kept);
        size_t length = strlen(text);
        for (size_t at = 0; at < length; at++)
            if (kept[at] != code[at])
                text[at] = ' ';
        wgsl->files.items[i].first_line = line;
        line += wgsl_line_at(text, text + length);
        LIST_ADD(arena, texts, text);
    }
    wgsl->text = texts_join(arena, texts, "\n");
    return true;
}

const char *wgsl_file(const WgslText *wgsl, size_t *line) {
    const WgslFile *file = &wgsl->files.items[wgsl->files.count - 1];
    while (file > wgsl->files.items && file->first_line > *line)
        file--;
    *line -= file->first_line - 1;
    return file->path;
}

const char *wgsl_place(Arena *arena, const WgslText *wgsl, size_t line) {
    const char *path = wgsl_file(wgsl, &line);
    return line ? arena_format(arena, "%s:%zu", path, line) : path;
}
