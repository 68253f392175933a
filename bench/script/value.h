/* Converts between Lua and JSON values, as script.h describes. */
#pragma once

#include "base/arena.h"

#include <lua.h>

/* May raise a Lua error. */
void value_push(lua_State *lua, const json_t *value);

/* Never raises, and calls no metamethod. The caller owns `value`. */
bool value_read(lua_State *lua, int index, json_t **value, Error *err);
