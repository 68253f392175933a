#include "script/value.h"

#include "base/json.h"
#include "base/texts.h"
#include "script/script.h"

#include <lauxlib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16, LONGEST_STRING = 4096, STACK_PER_LEVEL = 4 };

void value_push(lua_State *lua, const json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    luaL_checkstack(lua, STACK_PER_LEVEL, NULL);
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        lua_newtable(lua);
        json_object_foreach((json_t *)value, key, member) {
            value_push(lua, member);
            lua_setfield(lua, -2, key);
        }
        break;
    case JSON_ARRAY:
        lua_newtable(lua);
        json_array_foreach(value, index, member) {
            value_push(lua, member);
            lua_rawseti(lua, -2, (lua_Integer)index + 1);
        }
        break;
    case JSON_STRING:
        lua_pushstring(lua, json_string_value(value));
        break;
    case JSON_INTEGER:
        lua_pushinteger(lua, json_integer_value(value));
        break;
    case JSON_REAL:
        lua_pushnumber(lua, json_real_value(value));
        break;
    case JSON_NULL:
        lua_pushnil(lua);
        break;
    default:
        lua_pushboolean(lua, json_is_true(value));
    }
}

typedef struct {
    lua_State *lua;
    size_t values, text_bytes;
    Error *err;
} Reader;

static json_t *read_top(Reader *reader, int depth);

static json_t *refuse(Reader *reader, const char *why) {
    error_set(reader->err, ERROR_FAILED, "the returned table holds %s", why);
    return NULL;
}

static json_t *read_string(Reader *reader) {
    size_t length;
    const char *text = lua_tolstring(reader->lua, -1, &length);
    reader->text_bytes += length;
    if (length > LONGEST_STRING || reader->text_bytes > SCRIPT_MOST_BYTES)
        return refuse(reader, "too much text");
    return json_text(text);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Lua's order of keys differs from run to run, and a plan's hash must not. */
static json_t *in_order(const json_t *members, bool is_list) {
    Arena arena = {0};
    size_t count = json_object_size(members);
    const char **keys = texts_of_keys(&arena, members).items;
    for (size_t i = 0; is_list && i < count; i++)
        keys[i] = arena_format(&arena, "%zu", i + 1);
    if (!is_list && count)
        qsort(keys, count, sizeof *keys, compare_keys);
    json_t *table = is_list ? json_array() : json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *member = json_object_get(members, keys[i]);
        if (is_list)
            json_array_append(table, member);
        else
            json_object_set(table, keys[i], member);
    }
    arena_free(&arena);
    return table;
}

static json_t *read_key(Reader *reader, int depth) {
    lua_State *lua = reader->lua;
    if (lua_isinteger(lua, -2))
        return json_sprintf("%lld", (long long)lua_tointeger(lua, -2));
    if (lua_type(lua, -2) != LUA_TSTRING)
        return refuse(reader, "a key that is neither a string nor an integer");
    lua_pushvalue(lua, -2);
    json_t *key = read_top(reader, depth);
    lua_pop(lua, 1);
    return key;
}

static json_t *read_table(Reader *reader, int depth) {
    lua_State *lua = reader->lua;
    if (depth > DEEPEST || !lua_checkstack(lua, STACK_PER_LEVEL))
        return refuse(reader, "a cycle, or tables nested too deeply");
    json_t *members = json_object();
    int top = lua_gettop(lua);
    lua_Integer highest = 0;
    bool ok = true, positions_only = true;
    for (lua_pushnil(lua); ok && lua_next(lua, top); lua_pop(lua, 1)) {
        lua_Integer position = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        positions_only = positions_only && position > 0;
        highest = MAX(highest, position);
        json_t *key = read_key(reader, depth);
        json_t *member = key ? read_top(reader, depth + 1) : NULL;
        ok = member && json_object_set_new(members, json_string_value(key), member) == 0;
        json_decref(key);
    }
    lua_settop(lua, top);
    bool is_list = positions_only && (size_t)highest == json_object_size(members);
    json_t *table = ok ? in_order(members, is_list) : NULL;
    json_decref(members);
    return table;
}

static json_t *read_top(Reader *reader, int depth) {
    lua_State *lua = reader->lua;
    if (++reader->values > SCRIPT_MOST_VALUES)
        return refuse(reader, "more than the limit of a million values");
    switch (lua_type(lua, -1)) {
    case LUA_TTABLE:
        return read_table(reader, depth);
    case LUA_TSTRING:
        return read_string(reader);
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(lua, -1));
    case LUA_TNUMBER:
        if (lua_isinteger(lua, -1))
            return json_integer(lua_tointeger(lua, -1));
        return isfinite(lua_tonumber(lua, -1)) ? json_real(lua_tonumber(lua, -1))
                                               : refuse(reader, "an infinity or NaN");
    default:
        return json_string(SCRIPT_FUNCTION);
    }
}

bool value_read(lua_State *lua, int index, json_t **value, Error *err) {
    Reader reader = {.lua = lua, .err = err};
    lua_pushvalue(lua, index);
    *value = read_top(&reader, 0);
    lua_pop(lua, 1);
    return *value != NULL;
}
