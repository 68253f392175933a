/* Makes constants of a module's overrides, so that its text alone says what runs. Safari also fails
 * on workgroup arrays that an override sizes. No line changes its number, and syntax errors are
 * left for naga to report. */
#include "base/text.h"
#include "shader/wgsl.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* [@id(N)] override NAME [: TYPE] [= VALUE]; */
typedef struct {
    const WgslToken *first, *name, *equals, *end; /* `equals` is `end` without a value */
    const char *id;
} Override;

/* The type that is written, or that of a literal value; "" for any other. */
static const char *type_of(Arena *arena, const Override *override) {
    if (token_is(override->name + 1, ":"))
        return token_text(arena, override->name + 2);
    const WgslToken *value = override->equals + 1;
    if (token_is(value, "true") || token_is(value, "false"))
        return "bool";
    char *end;
    strtod(value->start, &end);
    const char *literal = arena_format(arena, "%.*s", (int)(end - value->start), value->start);
    const char *rest = end + strspn(end, "uif");
    if (!*literal || rest + strspn(rest, " \t\r\n") != override->end->start)
        return "";
    bool is_real = *end == 'f' || strpbrk(literal, strpbrk(literal, "xX") ? ".pP" : ".eE");
    return *end == 'u' ? "u32" : is_real ? "f32" : "i32";
}

/* `define`, converted as WebGPU converts a pipeline constant to the override's type. */
static const char *initializer(Arena *arena, const Override *override, const json_t *define,
                               Error *err) {
    double value;
    if (!define_number(define, &value)) {
        error_set(err, ERROR_FAILED, "override '%s' takes a number or a boolean",
                  token_text(arena, override->name));
        return NULL;
    }
    const char *type = type_of(arena, override), *number = arena_format(arena, "%.17g", value);
    if (strcmp(type, "bool") == 0 || (!*type && json_is_boolean(define)))
        return value != 0 ? "true" : "false";
    if (strcmp(type, "u32") == 0 || strcmp(type, "i32") == 0)
        return arena_format(arena, "%.0f%c", trunc(value), *type);
    if (*type)
        return arena_format(arena, "%s(%s)", type, number);
    /* This takes the type of the value that was there. */
    Texts old =
        texts_split(arena,
                    arena_format(arena, "%.*s", (int)(override->end->start - override->equals->end),
                                 override->equals->end),
                    '\n');
    return arena_format(arena, "select(%s, %s, true)", texts_join(arena, old, " "), number);
}

typedef struct {
    Arena *arena;
    const char *text, *code; /* of the same length */
    const char *copied;      /* in `code` */
    Texts parts;
} Editor;

static void replace(Editor *editor, const char *from, const char *to, const char *text) {
    const char *kept = editor->text + (editor->copied - editor->code);
    LIST_ADD(editor->arena, editor->parts,
             arena_format(editor->arena, "%.*s%s", (int)(from - editor->copied), kept, text));
    for (size_t lines = wgsl_line_at(from, to); lines > 1; lines--)
        LIST_ADD(editor->arena, editor->parts, "\n");
    editor->copied = to;
}

static bool fix_override(Editor *editor, const Override *override, const json_t *defines,
                         Error *err) {
    const char *name = token_text(editor->arena, override->name);
    const json_t *by_name = json_object_get(defines, name);
    const json_t *by_id = json_object_get(defines, override->id);
    if (by_name && by_id)
        return FAIL(err, ERROR_FAILED, "defines set '%s' twice, by name and as @id(%s)", name,
                    override->id);
    if (by_name || by_id || override->equals < override->end)
        replace(editor, override->first->start, override->name[-1].end, "const");
    if (!by_name && !by_id)
        return true;
    const char *value = initializer(editor->arena, override, by_name ? by_name : by_id, err);
    if (value)
        replace(editor, override->equals[-1].end, override->end->start,
                arena_format(editor->arena, " = %s", value));
    return value != NULL;
}

/* A define cannot change a const, so its row would report a setting that never ran. */
static bool check_constant(Arena *arena, const WgslToken *word, const json_t *defines, Error *err) {
    const char *name = token_text(arena, word), *sign = token_find(word, "=;")->start;
    const json_t *define = json_object_get(defines, name);
    if (!define || *sign != '=')
        return true;
    char *end;
    double value, literal = strtod(sign + 1, &end);
    bool is_literal = end > sign + 1 && end[strspn(end, "uifh \t\r\n")] == ';';
    return (is_literal && define_number(define, &value) && value == literal) ||
           FAIL(err, ERROR_FAILED,
                "defines set '%s', which is a const; declare it with 'override' instead", name);
}

static bool read_override(Arena *arena, const WgslToken *token, Override *override) {
    *override = (Override){.first = token, .id = ""};
    if (token_is(token, "@") && token_is(token + 1, "id") && token[2].close) {
        if (isdigit((unsigned char)*token[3].start))
            override->id = arena_format(arena, "%lu", strtoul(token[3].start, NULL, 0));
        token = token[2].close + 1;
    }
    if (!token_is(token, "override") || !token_is_word(token + 1))
        return false;
    override->name = token + 1;
    override->equals = token + (token_is(token + 2, ":") ? 4 : 2);
    override->end = token_find(override->equals, ";");
    return token_is(override->equals, "=") ||
           (override->equals == override->end && token_is(token + 2, ":"));
}

bool wgsl_fix_overrides(Arena *arena, WgslText *wgsl, const json_t *defines, Error *err) {
    const char *code = wgsl_code(arena, wgsl->text);
    Editor editor = {.arena = arena, .text = wgsl->text, .code = code, .copied = code};
    const WgslToken *token = wgsl_tokens(arena, code);
    while (*token->start) {
        Override override;
        bool is_override = read_override(arena, token, &override);
        if (is_override
                ? !fix_override(&editor, &override, defines, err)
                : token_is(token, "const") && !check_constant(arena, token + 1, defines, err))
            return FAIL_IN(err, "%s", wgsl_place(arena, wgsl, wgsl_line_at(code, token->start)));
        token = is_override ? override.end : (token->close ? token->close : token) + 1;
    }
    replace(&editor, token->start, token->start, "");
    wgsl->text = texts_join(arena, editor.parts, "");
    return true;
}
