/* Finds a WGSL module's entry points and overrides. naga has to be told both, and stops at a name
 * that the module lacks. Syntax errors are left for naga to report. */
#include "base/text.h"
#include "shader/wgsl.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *start, *end;
} Token;

static bool in_word(char character) {
    unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte > 0x7f;
}

/* A word or one other character; empty at the end of the text. */
static Token next_token(char *at) {
    while (isspace((unsigned char)*at))
        at++;
    char *end = at;
    while (in_word(*end))
        end++;
    return (Token){at, end == at && *at ? at + 1 : end};
}

static bool token_is(Token token, const char *text) {
    return (size_t)(token.end - token.start) == strlen(text) &&
           strncmp(token.start, text, strlen(text)) == 0;
}

static const char *token_text(Arena *arena, Token token) {
    size_t length = (size_t)(token.end - token.start);
    return memcpy(arena_allocate(arena, length + 1, 1), token.start, length);
}

/* Blanks `@id(...)`, and returns its number, or "" where that is not a literal. */
static const char *take_id(Arena *arena, Token sign, Token word) {
    Token token = next_token(word.end);
    if (!token_is(token, "("))
        return "";
    const char *number = next_token(token.end).start;
    const char *id =
        isdigit((unsigned char)*number) ? arena_format(arena, "%lu", strtoul(number, NULL, 0)) : "";
    for (int depth = 1; depth && *token.start;) {
        token = next_token(token.end);
        depth += token_is(token, "(") - token_is(token, ")");
    }
    for (char *at = sign.start; at < token.end; at++)
        if (*at != '\n')
            *at = ' ';
    return id;
}

static bool define_value(Arena *arena, const json_t *define, double *value, Error *err) {
    *value = json_is_boolean(define) ? json_is_true(define) : json_number_value(define);
    return !json_is_string(define) ||
           text_to_number(json_scalar_text(arena, define), -DBL_MAX, DBL_MAX, value, err);
}

static bool set_override(Arena *arena, const char *name, const char *id, const json_t *defines,
                         json_t *overrides, Error *err) {
    const json_t *by_name = json_object_get(defines, name), *by_id = json_object_get(defines, id);
    double value;
    if (by_name && by_id)
        return FAIL(err, ERROR_FAILED, "defines set '%s' twice, by name and as @id(%s)", name, id);
    if (!by_name && !by_id)
        return true;
    if (!define_value(arena, by_name ? by_name : by_id, &value, err))
        return FAIL(err, ERROR_FAILED, "override '%s' takes a number or a boolean", name);
    json_append_text(overrides, arena_format(arena, "%s=%.17g", name, value));
    return true;
}

/* A define cannot change a const, so its row would report a setting that never ran. */
static bool check_constant(Arena *arena, Token word, const json_t *defines, Error *err) {
    const char *name = token_text(arena, word), *sign = word.end + strcspn(word.end, "=;");
    const json_t *define = json_object_get(defines, name);
    if (!define || *sign != '=')
        return true;
    char *end;
    double value, literal = strtod(sign + 1, &end);
    bool is_literal = end > sign + 1 && end[strspn(end, "uifh \t\r\n")] == ';';
    return (is_literal && define_value(arena, define, &value, err) && value == literal) ||
           FAIL(err, ERROR_FAILED,
                "defines set '%s', which is a const; declare it with 'override' instead", name);
}

/* naga 30 panics where an array length such as `2 * SIZE` comes before an override that a later one
 * needs. It takes declarations in the order of their first use, so an unused function that opens
 * the module and names every override puts them all first. No line changes its number. */
static void mention_first(Arena *arena, WgslText *wgsl, const json_t *names) {
    if (!json_array_size(names))
        return;
    Token first = next_token(wgsl->text);
    while ((token_is(first, "enable") || token_is(first, "diagnostic")) && strchr(first.end, ';'))
        first = next_token(strchr(first.end, ';') + 1);
    wgsl->text = arena_format(arena, "%.*sfn tilesweep_overrides() { _ = %s; } %s",
                              (int)(first.start - wgsl->text), wgsl->text,
                              text_join(arena, names, "; _ = "), first.start);
}

bool wgsl_scan(Arena *arena, WgslText *wgsl, const json_t *defines, WgslInterface *found,
               Error *err) {
    *found = (WgslInterface){arena_json(arena, json_array()), arena_json(arena, json_array())};
    json_t *declared = arena_json(arena, json_array());
    const char *id = "";
    bool compute = false;
    long depth = 0;
    for (Token token = next_token(wgsl->text); *token.start; token = next_token(token.end)) {
        Token next = next_token(token.end);
        bool ok = true;
        depth += token_is(token, "{") - token_is(token, "}");
        if (token_is(token, "@") && token_is(next, "id")) {
            id = take_id(arena, token, next);
        } else if (token_is(token, "@") && token_is(next, "compute")) {
            compute = true;
        } else if (token_is(token, "fn") && compute) {
            json_append_text(found->entries, token_text(arena, next));
            compute = false;
        } else if (token_is(token, "override")) {
            ok = set_override(arena, token_text(arena, next), id, defines, found->overrides, err);
            id = "";
            /* A malformed declaration must be reported at its own line. */
            if (in_word(*next.start) && strchr(":=", *next_token(next.end).start))
                json_append_text(declared, token_text(arena, next));
        } else if (token_is(token, "const") && depth == 0) {
            ok = check_constant(arena, next, defines, err);
        }
        if (!ok)
            return FAIL_IN(err, "%s", wgsl_place(arena, wgsl, wgsl_line_at(wgsl, token.start)));
    }
    mention_first(arena, wgsl, declared);
    return true;
}
