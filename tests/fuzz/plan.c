/* A plan's table, written as JSON so that mutations keep its shape, and passed through Lua. */
#include "fuzz.h"

#include "plan/plan.h"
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

static void require_inside(const Plan *plan, Range range) {
    REQUIRE(range.buffer < plan->buffer_count);
    uint64_t bytes = plan->buffers[range.buffer].bytes;
    REQUIRE(range.offset <= bytes && range.size <= bytes - range.offset);
    REQUIRE(range.offset % 4 == 0 && range.size % 4 == 0);
}

/* The executor trusts all of this. */
static void require_sound(Plan *plan) {
    static const Shader SHADER = {.language = "glsl", .entry = "main", .workgroup = {64, 1, 1}};
    for (Pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        require_inside(plan, pass->from);
        require_inside(plan, pass->to);
        require_inside(plan, pass->indirect);
        for (uint32_t i = 0; i < pass->binding_count; i++)
            require_inside(plan, pass->bindings[i].range);
        REQUIRE(pass->kind == PASS_SHADER || pass->to.size > 0);
        REQUIRE(pass->kind != PASS_COPY || pass->from.size == pass->to.size);
        REQUIRE(!pass->is_indirect || pass->indirect.size >= 3 * sizeof(uint32_t));
        pass->shader = pass->kind == PASS_SHADER ? &SHADER : NULL;
    }
    Error err;
    Limits limits = limits_assumed();
    REQUIRE(plan_fits(plan, &limits, &err) || err.kind == ERROR_UNSUPPORTED);
    const json_t *passes = json_object_get(arena_json(&plan->arena, plan_to_json(plan)), "passes");
    REQUIRE(json_array_size(passes) == plan->pass_count);
    plan_hash(plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const PlanBuffer BUFFERS[] = {{.name = "in", .role = ROLE_INPUT, .bytes = 1024},
                                         {.name = "out", .role = ROLE_OUTPUT, .bytes = 512}};
    static json_t *folders;
    Plan plan = {0};
    Error err = {0};
    if (!folders) {
        put_text(&plan.arena, "a.comp", "");
        folders = json_pack("[s]", fuzz_folder(&plan.arena));
    }
    json_t *written = arena_json(&plan.arena, json_loadb((const char *)data, size, 0, NULL));
    const json_t *table = written ? arena_json(&plan.arena, through_lua(written, &err)) : NULL;
    if (table && plan_read(&plan, &(PlanSource){table, BUFFERS, COUNT_OF(BUFFERS), folders}, &err))
        require_sound(&plan);
    else if (table)
        REQUIRE(err.kind == ERROR_FAILED && *err.text);
    plan_free(&plan);
    return 0;
}
