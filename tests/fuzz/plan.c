/* A plan's table, written as JSON so that mutations keep its shape, and passed through Lua. */
#include "fuzz.h"

#include "plan/bundle.h"
#include "script/value.h"

#include <lauxlib.h>

static int push_table(lua_State *lua) {
    value_push(lua, lua_touserdata(lua, 1));
    return 1;
}

static json_t *through_lua(json_t *table, Error *err) {
    lua_State *lua = luaL_newstate();
    json_t *read = NULL;
    lua_pushcfunction(lua, push_table);
    lua_pushlightuserdata(lua, table);
    if (lua_pcall(lua, 1, 1, 0) == LUA_OK)
        value_read(lua, -1, &read, err);
    lua_close(lua);
    return read;
}

static void require_inside(const Bundle *bundle, Range range) {
    REQUIRE(range.buffer < bundle->buffer_count);
    uint64_t bytes = bundle->buffers[range.buffer].bytes;
    REQUIRE(range.offset <= bytes && range.size <= bytes - range.offset);
    REQUIRE(range.offset % 4 == 0 && range.size % 4 == 0);
}

/* The executor trusts all of this. */
static void require_sound(Bundle *bundle) {
    static const Shader SHADER = {.entry = "main", .workgroup = {64, 1, 1}};
    for (Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++) {
        require_inside(bundle, pass->from);
        require_inside(bundle, pass->to);
        require_inside(bundle, pass->indirect);
        for (uint32_t i = 0; i < pass->binding_count; i++)
            require_inside(bundle, pass->bindings[i].range);
        REQUIRE(pass->kind == PASS_SHADER || pass->to.size > 0);
        REQUIRE(pass->kind != PASS_COPY || pass->from.size == pass->to.size);
        REQUIRE(!pass->is_indirect || pass->indirect.size >= 3 * sizeof(uint32_t));
        pass->shader = pass->kind == PASS_SHADER ? &SHADER : NULL;
    }
    Error err;
    Limits limits = limits_assumed();
    REQUIRE(bundle_fits(bundle, &limits, &err) || err.kind == ERROR_UNSUPPORTED);
    const json_t *passes =
        json_object_get(arena_json(&bundle->arena, bundle_to_json(bundle)), "passes");
    REQUIRE(json_array_size(passes) == bundle->pass_count);
    bundle_hash(bundle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const BundleBuffer BUFFERS[] = {{.name = "in", .role = ROLE_INPUT, .bytes = 1024},
                                           {.name = "out", .role = ROLE_OUTPUT, .bytes = 512}};
    Texts folders = {0};
    Bundle bundle = {0};
    Error err = {0};
    put_text(&bundle.arena, "a.comp", "");
    LIST_ADD(&bundle.arena, folders, fuzz_folder(&bundle.arena));
    json_t *written = arena_json(&bundle.arena, json_loadb((const char *)data, size, 0, NULL));
    const json_t *table = written ? arena_json(&bundle.arena, through_lua(written, &err)) : NULL;
    if (table &&
        bundle_read(&bundle, &(PlanSource){table, BUFFERS, COUNT_OF(BUFFERS), folders}, &err))
        require_sound(&bundle);
    else if (table)
        REQUIRE(err.kind == ERROR_FAILED && *err.text);
    bundle_free(&bundle);
    return 0;
}
