/* A GLSL shader as one readable file. The compiler's preprocessor would drop the comments and the
 * names of constants, so it is given a number in place of each line, and the directives. The
 * numbers that come back are the lines that it compiles, in their order. */
#include "base/json.h"
#include "shader/frontend.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARK "tilesweep_line_"
#define SPACES " \t\r"

typedef struct {
    const char *text; /* with its newline */
    const char *code; /* without comments, and on one line */
} Line;

typedef LIST_OF(Line) Lines;

/* A line goes on after a backslash, and to the end of a comment. */
static Line read_line(Arena *arena, const char **text) {
    LIST_OF(char) code = {0};
    const char *start = *text, *at = start;
    for (bool in_comment = false; *at && *at != '\n';) {
        if (*at == '\\' && at[1 + (at[1] == '\r')] == '\n') {
            at = strchr(at, '\n') + 1;
        } else if (!in_comment && at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
            LIST_ADD(arena, code, ' ');
        } else {
            in_comment |= at[0] == '/' && at[1] == '/';
            if (!in_comment)
                LIST_ADD(arena, code, *at);
            at++;
        }
    }
    LIST_ADD(arena, code, '\0');
    *text = at + (*at != '\0');
    return (Line){arena_format(arena, "%.*s\n", (int)(at - start), start), code.items};
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* What follows #NAME; NULL where the line is not that directive. "" stands for any. */
static const char *directive(Line line, const char *name) {
    const char *at = line.code + strspn(line.code, SPACES);
    if (*at++ != '#')
        return NULL;
    at += strspn(at, SPACES);
    size_t length = word_length(at);
    bool matches = !*name || (length == strlen(name) && strncmp(at, name, length) == 0);
    return matches ? at + length + strspn(at + length, SPACES) : NULL;
}

static bool is_spent(Line line) {
    static const char *const SPENT[] = {"if",   "ifdef", "ifndef", "elif",
                                        "else", "endif", "include"};
    for (size_t i = 0; i < COUNT_OF(SPENT); i++)
        if (directive(line, SPENT[i]))
            return true;
    return false;
}

/* Empty lines part each file from its neighbours. */
static const char *number_lines(Arena *arena, const char *text, void *context) {
    Lines *lines = context;
    Texts out = {0};
    bool can_mark = lines->count > 0; /* nothing may come before #version */
    size_t unmarked = lines->count;
    for (text = arena_format(arena, "\n%s\n\n", text); *text;) {
        Line line = read_line(arena, &text);
        if (directive(line, ""))
            LIST_ADD(arena, out, line.code);
        if (!is_spent(line))
            LIST_ADD(arena, *lines, line);
        for (can_mark |= directive(line, "") != NULL; can_mark && unmarked < lines->count;)
            LIST_ADD(arena, out, arena_format(arena, MARK "%zu", unmarked++));
    }
    LIST_ADD(arena, out, "");
    return texts_join(arena, out, "\n");
}

static size_t count_word(const char *text, const char *word, size_t length) {
    size_t count = 0;
    for (; *text; text += MAX(1, word_length(text)))
        count += word_length(text) == length && strncmp(text, word, length) == 0;
    return count;
}

/* Include guards have done their work, and so have defines that only #if asked about. */
static bool is_idle_macro(Line line, const char *all_code) {
    const char *name = directive(line, "define");
    size_t length = name ? word_length(name) : 0;
    return name && !name[length + strspn(name + length, SPACES)] &&
           count_word(all_code, name, length) == 1;
}

const char *glsl_after_version(Arena *arena, const char *text, const char *addition) {
    const char *rest = text;
    while (*rest && !directive(read_line(arena, &rest), "version"))
        continue;
    return arena_format(arena, "%.*s%s%s", (int)(rest - text), text, addition, rest);
}

const char *glsl_standalone(Arena *arena, const ShaderSource *source, Error *err) {
    Lines lines = {0}, live = {0};
    const char *marks = glsl_preprocess(arena, source, number_lines, &lines, err);
    if (!marks)
        return NULL;
    Texts codes = {0}, texts = {0}, defines = {0}, names = texts_of_keys(arena, source->defines);
    while ((marks = strstr(marks, MARK))) {
        size_t number = strtoul(marks += strlen(MARK), NULL, 10);
        if (number < lines.count) {
            LIST_ADD(arena, live, lines.items[number]);
            LIST_ADD(arena, codes, lines.items[number].code);
        }
    }
    LIST_EACH(name, names)
        LIST_ADD(arena, codes, glsl_define(arena, json_object_get(source->defines, *name)));
    const char *all_code = texts_join(arena, codes, "\n");
    LIST_EACH(line, live)
        if (!is_idle_macro(*line, all_code))
            LIST_ADD(arena, texts, line->text);
    LIST_ADD(arena, defines, "// Compile with: glslc --target-env=vulkan1.1\n");
    LIST_EACH(name, names)
        if (count_word(all_code, *name, strlen(*name)))
            LIST_ADD(arena, defines,
                     arena_format(arena, "#define %s %s\n", *name,
                                  glsl_define(arena, json_object_get(source->defines, *name))));
    LIST_ADD(arena, defines, "\n");
    return source_tidy(arena, glsl_after_version(arena, texts_join(arena, texts, ""),
                                                 texts_join(arena, defines, "")));
}
