#include "shader/wgsl.h"

#include <ctype.h>
#include <string.h>

enum { LOOK_AHEAD = 8 };

static bool in_word(char character) {
    unsigned char byte = (unsigned char)character;
    return isalnum(byte) || byte == '_' || byte > 0x7f;
}

const WgslToken *wgsl_tokens(Arena *arena, const char *code) {
    LIST_OF(WgslToken) tokens = {0};
    for (size_t empty = 0; empty < LOOK_AHEAD; code = tokens.items[tokens.count - 1].end) {
        while (isspace((unsigned char)*code))
            code++;
        const char *end = code;
        while (in_word(*end))
            end++;
        LIST_ADD(arena, tokens, (WgslToken){code, end == code && *code ? end + 1 : end, NULL});
        empty += !*code;
    }
    /* A bracket that nothing closes ends with the text. */
    LIST_OF(WgslToken *) open = {0};
    const WgslToken *last = tokens.items + tokens.count - LOOK_AHEAD;
    for (WgslToken *token = tokens.items; token < last; token++) {
        if (strchr("([{", *token->start)) {
            token->close = last;
            LIST_ADD(arena, open, token);
        } else if (strchr(")]}", *token->start) && open.count) {
            open.items[--open.count]->close = token;
        }
    }
    return tokens.items;
}

const char *token_text(Arena *arena, const WgslToken *token) {
    size_t length = (size_t)(token->end - token->start);
    return memcpy(arena_allocate(arena, length + 1, 1), token->start, length);
}

bool token_is(const WgslToken *token, const char *text) {
    size_t length = (size_t)(token->end - token->start);
    return strncmp(token->start, text, length) == 0 && !text[length];
}

bool token_is_word(const WgslToken *token) {
    return in_word(*token->start);
}

const WgslToken *token_find(const WgslToken *token, const char *marks) {
    while (!strchr(marks, *token->start))
        token = (token->close ? token->close : token) + 1;
    return token;
}
