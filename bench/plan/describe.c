/* A compiled plan as JSON, and its hash. */
#include "plan/bundle.h"

#include "base/hash.h"
#include "base/json.h"

#include <stdlib.h>

json_t *words_to_json(const uint32_t *words, uint64_t count) {
    json_t *list = json_array();
    for (uint64_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(words[i]));
    return list;
}

static json_t *describe_range(const Bundle *bundle, Range range) {
    return json_pack("{s:s, s:I, s:I}", "buffer", bundle->buffers[range.buffer].name, "offset",
                     (json_int_t)range.offset, "size", (json_int_t)range.size);
}

static void describe_shader(const Bundle *bundle, const Pass *pass, json_t *out) {
    const Shader *shader = pass->shader;
    json_t *bindings = json_array(), *defines = json_object();
    for (uint32_t i = 0; i < shader->binding_count; i++) {
        const ShaderBinding *wanted = &shader->bindings[i];
        json_t *binding = describe_range(bundle, pass_binding(pass, wanted)->range);
        json_set_count(binding, "group", wanted->set);
        json_set_count(binding, "binding", wanted->binding);
        json_set_text(binding, "type", wanted->uniform ? "uniform" : "storage");
        json_array_append_new(bindings, binding);
    }
    json_object_update(defines, (json_t *)pass->source.defines);
    json_set_text(out, "shader", pass->source.path);
    json_set_text(out, "language", language_name(shader->language));
    json_set_text(out, "entry", shader->entry);
    json_object_set_new(out, "defines", defines);
    json_object_set_new(out, "workgroup", words_to_json(shader->workgroup, 3));
    json_set_count(out, "shared_bytes", shader->shared_bytes);
    if (pass->is_indirect)
        json_object_set_new(out, "indirect", describe_range(bundle, pass->indirect));
    else
        json_object_set_new(out, "groups", words_to_json(pass->groups, 3));
    json_object_set_new(out, "bind", bindings);
    if (pass->push_words)
        json_object_set_new(out, "push", words_to_json(pass->push, pass->push_words));
    if (pass->subgroup)
        json_set_count(out, "subgroup", pass->subgroup);
}

static json_t *describe_pass(const Bundle *bundle, const Pass *pass) {
    json_t *out = json_pack("{s:s}", "name", pass->name);
    if (pass->kind == PASS_SHADER) {
        describe_shader(bundle, pass, out);
    } else if (pass->kind == PASS_FILL) {
        json_object_set_new(out, "fill", describe_range(bundle, pass->to));
        json_set_count(out, "value", pass->value);
    } else {
        json_object_set_new(out, "copy",
                            json_pack("{s:o, s:o}", "from", describe_range(bundle, pass->from),
                                      "to", describe_range(bundle, pass->to)));
    }
    const PassCost *cost = &pass->cost;
    json_object_set_new(out, "cost",
                        json_pack("{s:I, s:b, s:I, s:I, s:I}", "bytes", (json_int_t)cost->bytes,
                                  "declared", cost->declared, "atomics", (json_int_t)cost->atomics,
                                  "addresses", (json_int_t)cost->addresses, "scattered",
                                  (json_int_t)cost->scattered));
    return out;
}

json_t *bundle_to_json(const Bundle *bundle) {
    static const char *const ROLES[] = {"input", "output", "scratch", "constant"};
    json_t *buffers = json_array(), *passes = json_array();
    for (uint32_t i = 0; i < bundle->buffer_count; i++) {
        const BundleBuffer *buffer = &bundle->buffers[i];
        json_t *out = json_pack("{s:s, s:s, s:I}", "name", buffer->name, "role",
                                ROLES[buffer->role], "bytes", (json_int_t)buffer->bytes);
        if (buffer->words)
            json_object_set_new(out, "words",
                                words_to_json(buffer->words, buffer->bytes / sizeof(uint32_t)));
        json_array_append_new(buffers, out);
    }
    for (uint32_t i = 0; i < bundle->pass_count; i++)
        json_array_append_new(passes, describe_pass(bundle, &bundle->passes[i]));
    return json_pack("{s:o, s:o}", "buffers", buffers, "passes", passes);
}

uint64_t bundle_hash(const Bundle *bundle) {
    json_t *description = bundle_to_json(bundle);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < bundle->pass_count; i++) {
        json_object_del(json_array_get(json_object_get(description, "passes"), i), "shader");
        if (bundle->passes[i].shader)
            hash = hash_word(hash, bundle->passes[i].shader->hash);
    }
    char *text = json_dumps(description, JSON_SORT_KEYS);
    hash = hash_text(hash, text);
    free(text);
    json_decref(description);
    return hash;
}

static const char *joined_sizes(Arena *arena, const json_t *sizes) {
    Texts texts = {0};
    size_t count = json_array_size(sizes);
    while (count > 1 && json_integer_value(json_array_get(sizes, count - 1)) == 1)
        count--;
    for (size_t i = 0; i < count; i++)
        LIST_ADD(arena, texts, json_scalar_text(arena, json_array_get(sizes, i)));
    return texts_join(arena, texts, "x");
}

const char *bundle_pass_shape(Arena *arena, const json_t *pass) {
    const json_t *fill = json_object_get(pass, "fill"), *copy = json_object_get(pass, "copy");
    const json_t *groups = json_object_get(pass, "groups");
    if (fill)
        return arena_format(arena, "fill %s", json_get_text(fill, "buffer"));
    if (copy)
        return arena_format(arena, "copy %s to %s",
                            json_get_text(json_object_get(copy, "from"), "buffer"),
                            json_get_text(json_object_get(copy, "to"), "buffer"));
    return arena_format(arena, "%s groups of %s", groups ? joined_sizes(arena, groups) : "indirect",
                        joined_sizes(arena, json_object_get(pass, "workgroup")));
}
