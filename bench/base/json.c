#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

json_t *json_text(const char *text) {
    json_t *value = json_string(text);
    if (value)
        return value;
    Arena arena = {0};
    char *plain = arena_format(&arena, "%s", text);
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    value = json_string(plain);
    arena_free(&arena);
    return value;
}

const char *json_get_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double json_get_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

uint64_t json_get_count(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

void json_set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, json_text(text));
}

void json_set_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_set_number(json_t *object, const char *key, double number) {
    if (isfinite(number))
        json_object_set_new(object, key, json_real(number));
}

void json_set_flag(json_t *object, const char *key, bool flag) {
    json_object_set_new(object, key, json_boolean(flag));
}

const char *json_scalar_text(Arena *arena, const json_t *value) {
    if (json_is_integer(value))
        return arena_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return arena_format(arena, "%.15g", json_real_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_string_value(value);
}

bool json_whole(const json_t *value, uint64_t most, uint64_t *whole) {
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > (double)most || number != floor(number))
        return false;
    *whole = (uint64_t)number;
    return true;
}

void json_print(const json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
}
