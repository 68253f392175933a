#include "script/script.h"

#include "base/json.h"
#include "platform/file.h"
#include "platform/thread.h"
#include "script/value.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

enum { HOOK_STEP = 10000 };

/* Owns copies of all that it reads, since an overrunning script is left behind with it. */
typedef struct {
    Arena arena;
    ScriptCall call;
    size_t bytes;
    long instructions;
    json_t *result;
    Error error;
} Sandbox;

const char *script_find(Arena *arena, Texts folders, const char *name) {
    LIST_EACH(folder, folders) {
        const char *path = arena_format(arena, "%s/%s", *folder, name);
        if (file_exists(path))
            return path;
    }
    return NULL;
}

static Sandbox *sandbox_of(lua_State *lua) {
    void *sandbox;
    lua_getallocf(lua, &sandbox);
    return sandbox;
}

static void *capped_allocator(void *context, void *block, size_t old_size, size_t size) {
    Sandbox *sandbox = context;
    size_t others = sandbox->bytes - (block ? old_size : 0);
    if (size > SCRIPT_MOST_BYTES - others)
        return NULL;
    void *moved = NULL;
    if (size)
        moved = realloc(block, size);
    else
        free(block);
    if (moved || !size)
        sandbox->bytes = others + size;
    return moved;
}

static void count_instructions(lua_State *lua, lua_Debug *where) {
    (void)where;
    Sandbox *sandbox = sandbox_of(lua);
    sandbox->instructions += HOOK_STEP;
    if (sandbox->instructions <= SCRIPT_MOST_INSTRUCTIONS)
        return;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1); /* so that pcall cannot carry on */
    luaL_error(lua, "%s ran past the limit of %d instructions", sandbox->call.path,
               SCRIPT_MOST_INSTRUCTIONS);
}

static void run_file(lua_State *lua, const char *path, int results) {
    if (luaL_loadfilex(lua, path, "t") != LUA_OK)
        lua_error(lua);
    lua_call(lua, 0, results);
}

/* use(name): the value of name.lua, which runs once. Upvalue 1 holds those already run. */
static int use_module(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    if (lua_getfield(lua, lua_upvalueindex(1), name) != LUA_TNIL)
        return 1;
    Sandbox *sandbox = sandbox_of(lua);
    const char *file = lua_pushfstring(lua, "%s.lua", name);
    Arena arena = {0};
    char path[4096] = "";
    const char *found =
        strstr(name, "..") ? NULL : script_find(&arena, sandbox->call.folders, file);
    if (found)
        snprintf(path, sizeof path, "%s", found);
    arena_free(&arena);
    if (!*path)
        return luaL_error(lua, "use: no %s beside the script or in kernels/common", file);
    run_file(lua, path, 1);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, lua_upvalueindex(1), name);
    return 1;
}

static int print_to_stderr(lua_State *lua) {
    int count = lua_gettop(lua);
    for (int i = 1; i <= count; i++)
        fprintf(stderr, "%s%c", luaL_tolstring(lua, i, NULL), i < count ? '\t' : '\n');
    return 0;
}

static void open_libraries(lua_State *lua) {
    static const luaL_Reg LIBRARIES[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math}};
    static const char *const REMOVED[] = {"load", "loadfile", "dofile", "collectgarbage", "xpcall"};
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++)
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].func, 1);
    lua_getfield(lua, -1, "randomseed"); /* a plan must be the same each time it is made */
    lua_pushinteger(lua, 0);
    lua_call(lua, 1, 0);
    for (size_t i = 0; i < COUNT_OF(REMOVED); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, REMOVED[i]);
    }
    lua_register(lua, "print", print_to_stderr);
    lua_newtable(lua);
    lua_pushcclosure(lua, use_module, 1);
    lua_setglobal(lua, "use");
    lua_settop(lua, 0);
}

/* Runs under lua_pcall. */
static int protected_main(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    const ScriptCall *call = &sandbox->call;
    open_libraries(lua);
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)call->globals, name, value) {
        value_push(lua, value);
        lua_setglobal(lua, name);
    }
    run_file(lua, call->path, call->function ? 1 : 2);
    if (call->function) {
        if (!lua_istable(lua, -1) || lua_getfield(lua, -1, call->function) != LUA_TFUNCTION)
            return luaL_error(lua, "%s has no function '%s'", call->path, call->function);
        int count = (int)json_array_size(call->arguments);
        for (int i = 0; i < count; i++)
            value_push(lua, json_array_get(call->arguments, (size_t)i));
        lua_call(lua, count, 2);
    }
    if (lua_isnil(lua, -2) && lua_isstring(lua, -1))
        error_set(&sandbox->error, ERROR_UNSUPPORTED, "%s", lua_tostring(lua, -1));
    else if (!lua_istable(lua, -2))
        error_set(&sandbox->error, ERROR_FAILED, "%s: %s must return a table", call->path,
                  call->function ? call->function : "the script");
    else if (!value_read(lua, -2, &sandbox->result, &sandbox->error))
        error_prefix(&sandbox->error, "%s", call->path);
    return 0;
}

static void sandbox_main(void *context) {
    Sandbox *sandbox = context;
    lua_State *lua = lua_newstate(capped_allocator, sandbox);
    if (!lua) {
        error_set(&sandbox->error, ERROR_FAILED, "cannot start Lua");
        return;
    }
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, HOOK_STEP);
    lua_pushcfunction(lua, protected_main);
    int status = lua_pcall(lua, 0, 0, 0);
    if (status == LUA_ERRMEM)
        error_set(&sandbox->error, ERROR_FAILED, "%s went past the memory limit of %d MiB",
                  sandbox->call.path, (int)(SCRIPT_MOST_BYTES / MIB));
    else if (status != LUA_OK && lua_type(lua, -1) == LUA_TSTRING)
        error_set(&sandbox->error, ERROR_FAILED, "%s", lua_tostring(lua, -1));
    else if (status != LUA_OK)
        error_set(&sandbox->error, ERROR_FAILED, "%s raised an error", sandbox->call.path);
    lua_close(lua);
}

json_t *script_run(Arena *arena, const ScriptCall *call, Error *err) {
    Sandbox *sandbox = allocate(1, sizeof *sandbox);
    Arena *own = &sandbox->arena;
    sandbox->call = (ScriptCall){
        .path = arena_format(own, "%s", call->path),
        .folders = texts_copy(own, call->folders),
        .globals = arena_json(own, json_deep_copy(call->globals)),
        .function = call->function ? arena_format(own, "%s", call->function) : NULL,
        .arguments = arena_json(own, json_deep_copy(call->arguments)),
    };
    /* Hooks do not fire inside library calls such as pattern matching, hence the clock as well. */
    if (!thread_run_within(sandbox_main, sandbox, SCRIPT_MOST_SECONDS)) {
        error_set(err, ERROR_FAILED, "%s ran past the limit of %d seconds", call->path,
                  SCRIPT_MOST_SECONDS);
        return NULL;
    }
    json_t *result = arena_json(arena, sandbox->result);
    if (sandbox->error.kind != ERROR_NONE) {
        *err = sandbox->error;
        result = NULL;
    }
    arena_free(own);
    free(sandbox);
    return result;
}
