/* Lists of strings. A list does not copy the strings that are added to it. */
#pragma once

#include "base/list.h"

typedef LIST_OF(const char *) Texts;

/* Splits at `separator`, trims spaces and drops empty parts. */
Texts texts_split(Arena *arena, const char *text, char separator);
const char *texts_join(Arena *arena, Texts texts, const char *separator);
/* Copies the strings too. */
Texts texts_copy(Arena *arena, Texts texts);
bool texts_has(Texts texts, const char *text);
/* Adds those of `more` that `texts` lacks. */
void texts_merge(Arena *arena, Texts *texts, Texts more);

/* Sets ERROR_USAGE: "unknown WHAT 'NAME'", the nearest of `known`, and the choices. False. */
bool texts_unknown(const char *what, const char *name, Texts known, Error *err);
/* Fails as texts_unknown does unless all of `names` are known. */
bool texts_check(const char *what, Texts names, Texts known, Error *err);

/* The strings of a JSON array, and the keys of an object. Both borrow from the value. */
Texts texts_from_json(Arena *arena, const json_t *array);
Texts texts_of_keys(Arena *arena, const json_t *object);
/* The caller owns it. */
json_t *texts_to_json(Texts texts);
