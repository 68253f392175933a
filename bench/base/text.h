/* Reading what users type, and writing what they read.  */
#pragma once

#include "base/json.h"
#include "base/texts.h"

bool text_ends_with(const char *text, const char *ending);
/* Skips the byte order mark that some editors put first, and takes it off `size`. */
const char *text_after_mark(const char *text, size_t *size);
/* One line of UTF-8, with a space for each control character. */
const char *text_printable(Arena *arena, const char *text);
/* `word`, quoted where a shell would otherwise split or expand it. */
const char *text_for_shell(Arena *arena, const char *word);

/* A whole number up to `most`, with an optional K, M or G for 2^10, 2^20 or 2^30. */
bool text_to_count(const char *text, uint64_t most, uint64_t *count, Error *err);
bool text_to_number(const char *text, double least, double most, double *number, Error *err);
const char *text_from_count(Arena *arena, uint64_t count);

/* Fails as texts_unknown does unless every key of `object` is among the space-separated `fields`.
 */
bool text_check_fields(const json_t *object, const char *fields, Error *err);
