/* A bundle with its code, for whatever runs it outside this program. */
#include "plan/bundle.h"

#include "base/json.h"
#include "platform/file.h"

#define LICENCE                                                      \
    "// Exported by tilesweep. What comes from its own kernels is\n" \
    "// Copyright (c) 2026 The tilesweep contributors, under the MIT licence.\n"

static json_t *emit_module(Arena *arena, const Pass *pass, Error *err) {
    const Shader *shader = pass->shader;
    json_t *module = arena_json(arena, json_object());
    json_set_text(module, "file", path_name(pass->source.path));
    json_set_text(module, "language",
                  language_name(shader->wgsl ? LANGUAGE_WGSL : shader->language));
    json_object_set_new(module, "requires", texts_to_json(feature_names(arena, shader->features)));
    json_object_set_new(module, "spirv",
                        words_to_json(shader->words, shader->bytes / sizeof(uint32_t)));
    if (!shader->wgsl && shader->language == LANGUAGE_SPIRV)
        return module;
    const char *text = shader_text(arena, shader, &pass->source, err);
    if (!text)
        return NULL;
    json_set_text(module, "text", arena_format(arena, LICENCE "%s", text));
    return module;
}

static bool emit_pass(Arena *arena, const Pass *pass, json_t *out, json_t *modules, Error *err) {
    json_t *module = emit_module(arena, pass, err);
    if (!module)
        return false;
    size_t index = 0;
    while (index < json_array_size(modules) && !json_equal(json_array_get(modules, index), module))
        index++;
    if (index == json_array_size(modules))
        json_array_append(modules, module);
    json_set_count(out, "module", index);
    json_object_set(out, "language", json_object_get(module, "language"));
    json_object_del(out, "shader");
    json_object_del(out, "defines");
    for (uint32_t i = 0; i < pass->shader->binding_count; i++)
        json_set_flag(json_array_get(json_object_get(out, "bind"), i), "writable",
                      pass->shader->bindings[i].writable);
    return true;
}

json_t *bundle_emit(Arena *arena, const Bundle *bundle, Error *err) {
    json_t *emitted = arena_json(arena, bundle_to_json(bundle)), *modules = json_array();
    json_object_set_new(emitted, "modules", modules);
    for (uint32_t i = 0; i < bundle->pass_count; i++) {
        json_t *out = json_array_get(json_object_get(emitted, "passes"), i);
        json_object_del(out, "cost");
        if (bundle->passes[i].shader && !emit_pass(arena, &bundle->passes[i], out, modules, err))
            return NULL;
    }
    return emitted;
}
