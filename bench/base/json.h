/* Shorthands over jansson, which holds Lua values, messages and files. */
#pragma once

#include "base/arena.h"

/* A new string value. Bytes that are not UTF-8, as in a driver's message, become '?'. */
json_t *json_text(const char *text);

/* Members of an object, or "" and 0 where one is missing or of another type. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
uint64_t json_get_count(const json_t *object, const char *key);

void json_set_text(json_t *object, const char *key, const char *text);
void json_set_count(json_t *object, const char *key, uint64_t count);
/* Leaves the member out where the number is not finite. */
void json_set_number(json_t *object, const char *key, double number);
void json_set_flag(json_t *object, const char *key, bool flag);

/* A string, number or boolean as a user would type it; NULL for anything else. */
const char *json_scalar_text(Arena *arena, const json_t *value);

/* True for a whole number from 0 to `most`, whether it is held as an integer or a float. */
bool json_whole(const json_t *value, uint64_t most, uint64_t *whole);

/* Prints indented JSON and a newline to standard output. */
void json_print(const json_t *value);
