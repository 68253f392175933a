/* Turns the table that a plan function returns into a Bundle, refusing anything malformed. */
#include "plan/bundle.h"

#include "base/text.h"
#include "script/script.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = 4, INDIRECT_BYTES = 12, MOST_PUSH_WORDS = 64 };
enum { MOST_SLOT = 1023, MOST_SUBGROUP = 128 };

/* Leaves `value` alone where the field is missing. */
static bool read_whole(const json_t *table, const char *field, uint64_t most, uint64_t *value,
                       Error *err) {
    const json_t *member = json_object_get(table, field);
    return !member || json_whole(member, most, value) ||
           FAIL(err, ERROR_FAILED, "%s must be a whole number from 0 to %" PRIu64, field, most);
}

/* Lua's empty table reads as an empty list. */
static bool check_named(const json_t *table, const char *what, Error *err) {
    return !table || json_is_object(table) || (json_is_array(table) && !json_array_size(table)) ||
           FAIL(err, ERROR_FAILED, "%s must be a table of names and values", what);
}

static bool read_word(const json_t *value, uint32_t *word, Error *err) {
    json_int_t integer = json_integer_value(value);
    if (json_is_real(value)) {
        float real = (float)json_real_value(value);
        memcpy(word, &real, sizeof real);
    } else if (json_is_integer(value) && integer >= INT32_MIN && integer <= UINT32_MAX) {
        *word = (uint32_t)integer;
    } else {
        return FAIL(err, ERROR_FAILED, "a word must be a 32-bit integer or a float");
    }
    return true;
}

/* The words are followed by zeros up to the padding of a uniform block. */
static bool read_words(Bundle *bundle, const json_t *list, size_t most, const uint32_t **out,
                       Error *err) {
    if (!json_is_array(list) || json_array_size(list) > most)
        return FAIL(err, ERROR_FAILED, "must be a list of at most %zu words", most);
    uint32_t *words = arena_allocate(&bundle->arena, json_array_size(list) + CONSTANT_STEP, WORD);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_word(json_array_get(list, i), &words[i], err))
            return false;
    *out = words;
    return true;
}

static uint32_t find_buffer(const Bundle *bundle, const char *name) {
    uint32_t index = 0;
    while (index < bundle->buffer_count && strcmp(bundle->buffers[index].name, name) != 0)
        index++;
    return index;
}

static bool read_buffer(Bundle *bundle, BundleBuffer buffer, const json_t *value, Error *err) {
    if (find_buffer(bundle, buffer.name) < bundle->buffer_count)
        return FAIL(err, ERROR_FAILED, "another buffer has this name");
    if (buffer.role == ROLE_CONSTANT) {
        if (!read_words(bundle, value, BUNDLE_MOST_WORDS, &buffer.words, err))
            return false;
        buffer.bytes = json_array_size(value) * WORD;
    } else if (!json_whole(value, BUNDLE_MOST_BUFFER_BYTES, &buffer.bytes)) {
        return FAIL(err, ERROR_FAILED,
                    "must be a whole number of bytes, up to the limit of 64 GiB");
    }
    uint64_t step = buffer.role == ROLE_CONSTANT ? CONSTANT_STEP : WORD;
    buffer.bytes = buffer.bytes ? divide_up(buffer.bytes, step) * step : CONSTANT_STEP;
    bundle->buffers[bundle->buffer_count++] = buffer;
    return true;
}

static bool read_buffers(Bundle *bundle, const json_t *table, const char *field, BufferRole role,
                         Error *err) {
    json_t *buffers = json_object_get(table, field), *value;
    const char *name;
    if (!check_named(buffers, field, err))
        return false;
    json_object_foreach(buffers, name, value)
        if (!read_buffer(bundle, (BundleBuffer){.name = name, .role = role}, value, err))
            return FAIL_IN(err, "%s '%s'", field, name);
    return true;
}

/* "name", { "name" } or { "name", offset = ..., size = ... }. */
static bool read_range(Bundle *bundle, const json_t *value, const char *fields, Range *range,
                       Error *err) {
    const char *name = json_string_value(json_is_array(value)    ? json_array_get(value, 0)
                                         : json_is_object(value) ? json_object_get(value, "1")
                                                                 : value);
    if (!name || json_array_size(value) > 1)
        return FAIL(err, ERROR_FAILED, "expected \"buffer\" or { \"buffer\", offset =, size = }");
    *range = (Range){.buffer = find_buffer(bundle, name)};
    if (range->buffer == bundle->buffer_count) {
        Texts known = {0};
        for (uint32_t i = 0; i < bundle->buffer_count; i++)
            LIST_ADD(&bundle->arena, known, bundle->buffers[i].name);
        return texts_unknown("buffer", name, known, err);
    }
    uint64_t bytes = bundle->buffers[range->buffer].bytes;
    if (!text_check_fields(value, fields, err) ||
        !read_whole(value, "offset", bytes, &range->offset, err))
        return FAIL_IN(err, "'%s'", name);
    range->size = bytes - range->offset;
    if (!read_whole(value, "size", range->size, &range->size, err))
        return FAIL_IN(err, "'%s'", name);
    if (range->offset % WORD || range->size % WORD)
        return FAIL(err, ERROR_FAILED, "'%s': offset and size must be multiples of 4", name);
    return true;
}

#define RANGE_FIELDS "1 offset size"

static bool read_target(Bundle *bundle, const json_t *value, Range *range, Error *err) {
    return read_range(bundle, value, RANGE_FIELDS, range, err) &&
           (bundle->buffers[range->buffer].role != ROLE_CONSTANT ||
            FAIL(err, ERROR_FAILED, "a constant cannot be written"));
}

static bool read_fill(Bundle *bundle, const json_t *table, Pass *pass, Error *err) {
    const json_t *value = json_object_get(table, "value");
    pass->kind = PASS_FILL;
    if (!text_check_fields(table, "name fill value", err) ||
        !read_target(bundle, json_object_get(table, "fill"), &pass->to, err))
        return false;
    pass->cost = (PassCost){.bytes = pass->to.size, .declared = true};
    return !value || read_word(value, &pass->value, err);
}

static bool read_copy(Bundle *bundle, const json_t *table, Pass *pass, Error *err) {
    const json_t *copy = json_object_get(table, "copy");
    const json_t *from = json_object_get(copy, "from"), *to = json_object_get(copy, "to");
    pass->kind = PASS_COPY;
    if (!from || !to)
        return FAIL(err, ERROR_FAILED, "expected copy = { from = buffer, to = buffer }");
    if (!text_check_fields(table, "name copy", err) || !text_check_fields(copy, "from to", err) ||
        !read_range(bundle, from, RANGE_FIELDS, &pass->from, err) ||
        !read_target(bundle, to, &pass->to, err))
        return false;
    uint64_t size = pass->from.size;
    if (size > pass->to.size)
        return FAIL(err, ERROR_FAILED, "copies %" PRIu64 " bytes into %" PRIu64, size,
                    pass->to.size);
    if (pass->from.buffer == pass->to.buffer && pass->from.offset < pass->to.offset + size &&
        pass->to.offset < pass->from.offset + size)
        return FAIL(err, ERROR_FAILED, "the two ranges of the copy overlap");
    pass->to.size = size;
    pass->cost = (PassCost){.bytes = 2 * size, .declared = true};
    return true;
}

static bool read_bindings(Bundle *bundle, const json_t *list, Pass *pass, Error *err) {
    if (list && (!json_is_array(list) || json_array_size(list) > SHADER_MOST_BINDINGS))
        return FAIL(err, ERROR_FAILED, "must be a list of at most %d buffers",
                    SHADER_MOST_BINDINGS);
    pass->binding_count = (uint32_t)json_array_size(list);
    pass->bindings = arena_allocate(&bundle->arena, pass->binding_count, sizeof *pass->bindings);
    for (uint32_t i = 0; i < pass->binding_count; i++) {
        const json_t *item = json_array_get(list, i);
        Range range;
        uint64_t set = 0, slot = i;
        if (!read_range(bundle, item, RANGE_FIELDS " group binding", &range, err) ||
            !read_whole(item, "group", MOST_SLOT, &set, err) ||
            !read_whole(item, "binding", MOST_SLOT, &slot, err))
            return false;
        for (uint32_t j = 0; j < i; j++)
            if (pass->bindings[j].set == set && pass->bindings[j].binding == slot)
                return FAIL(err, ERROR_FAILED,
                            "two buffers are at group %" PRIu64 ", binding %" PRIu64, set, slot);
        pass->bindings[i] = (Binding){(uint32_t)set, (uint32_t)slot, range};
        pass->cost.bytes += range.size;
    }
    return true;
}

static bool read_dispatch(Bundle *bundle, const json_t *table, Pass *pass, Error *err) {
    const json_t *groups = json_object_get(table, "groups");
    const json_t *indirect = json_object_get(table, "indirect");
    if (!groups == !indirect)
        return FAIL(err, ERROR_FAILED, "a shader pass needs either groups or indirect");
    if (indirect) {
        pass->is_indirect = true;
        if (!read_range(bundle, indirect, RANGE_FIELDS, &pass->indirect, err))
            return FAIL_IN(err, "indirect");
        bundle->buffers[pass->indirect.buffer].indirect = true;
        return pass->indirect.size >= INDIRECT_BYTES ||
               FAIL(err, ERROR_FAILED, "indirect needs %d bytes of group counts", INDIRECT_BYTES);
    }
    size_t axes = json_is_array(groups) ? json_array_size(groups) : 1;
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t count = 1;
        const json_t *value = json_is_array(groups) ? json_array_get(groups, axis) : groups;
        if (axes < 1 || axes > 3 || (axis < axes && !json_whole(value, UINT32_MAX, &count)))
            return FAIL(err, ERROR_FAILED,
                        "groups must be a whole number from 0 to 2^32 - 1, or up to three of them "
                        "(in Lua, / gives a fraction and // does not)");
        pass->groups[axis] = (uint32_t)count;
    }
    return true;
}

static bool check_defines(Bundle *bundle, const json_t *defines, Error *err) {
    static const char NAME_CHARACTERS[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)defines, name, value) {
        const char *text = json_scalar_text(&bundle->arena, value);
        if (!*name || name[strspn(name, NAME_CHARACTERS)] || !text || strpbrk(text, "\r\n") ||
            strcmp(text, SCRIPT_FUNCTION) == 0)
            return FAIL(err, ERROR_FAILED,
                        "define '%s' must be an identifier set to a number, a boolean or one line",
                        name);
    }
    return check_named(defines, "defines", err);
}

static bool read_cost(const json_t *cost, Pass *pass, Error *err) {
    pass->cost.declared = json_object_get(cost, "bytes") != NULL;
    return check_named(cost, "cost", err) &&
           text_check_fields(cost, "bytes atomics addresses scattered", err) &&
           read_whole(cost, "bytes", NO_LIMIT, &pass->cost.bytes, err) &&
           read_whole(cost, "atomics", NO_LIMIT, &pass->cost.atomics, err) &&
           read_whole(cost, "addresses", NO_LIMIT, &pass->cost.addresses, err) &&
           read_whole(cost, "scattered", NO_LIMIT, &pass->cost.scattered, err);
}

static bool read_shader_pass(Bundle *bundle, const json_t *table, Texts folders, Pass *pass,
                             Error *err) {
    const char *file = json_get_text(table, "shader");
    const json_t *entry = json_object_get(table, "entry"), *push = json_object_get(table, "push");
    pass->kind = PASS_SHADER;
    pass->source = (ShaderSource){.path = script_find(&bundle->arena, folders, file),
                                  .entry = json_string_value(entry),
                                  .defines = json_object_get(table, "defines"),
                                  .folders = folders};
    if (!text_check_fields(
            table, "name shader entry defines groups indirect bind push subgroup cost", err))
        return false;
    if (!*file)
        return FAIL(err, ERROR_FAILED, "a pass needs one of shader, fill and copy");
    if (!pass->source.path)
        return FAIL(err, ERROR_FAILED, "no shader '%s' in %s", file,
                    texts_join(&bundle->arena, folders, " or "));
    if (entry && !pass->source.entry)
        return FAIL(err, ERROR_FAILED, "entry must be a string");
    if (!read_bindings(bundle, json_object_get(table, "bind"), pass, err))
        return FAIL_IN(err, "bind");
    if (push && !read_words(bundle, push, MOST_PUSH_WORDS, &pass->push, err))
        return FAIL_IN(err, "push");
    pass->push_words = (uint32_t)json_array_size(push);
    uint64_t subgroup = 0;
    if (!read_whole(table, "subgroup", MOST_SUBGROUP, &subgroup, err))
        return false;
    pass->subgroup = (uint32_t)subgroup;
    return check_defines(bundle, pass->source.defines, err) &&
           read_cost(json_object_get(table, "cost"), pass, err) &&
           read_dispatch(bundle, table, pass, err);
}

static bool is_idle(const Pass *pass) {
    if (pass->kind != PASS_SHADER)
        return pass->to.size == 0;
    return !pass->is_indirect && (!pass->groups[0] || !pass->groups[1] || !pass->groups[2]);
}

static bool read_passes(Bundle *bundle, const json_t *list, Texts folders, Error *err) {
    if (!json_is_array(list))
        return FAIL(err, ERROR_FAILED, "passes must be a list, with no nil in it");
    if (json_array_size(list) > BUNDLE_MOST_PASSES)
        return FAIL(err, ERROR_FAILED, "past the limit of %d passes", BUNDLE_MOST_PASSES);
    bundle->passes = arena_allocate(&bundle->arena, json_array_size(list), sizeof *bundle->passes);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *table = json_array_get(list, i);
        Pass pass = {.name = json_get_text(table, "name")};
        if (!*pass.name)
            pass.name = arena_format(&bundle->arena, "pass %zu", i + 1);
        bool ok = json_object_get(table, "fill") ? read_fill(bundle, table, &pass, err)
                  : json_object_get(table, "copy")
                      ? read_copy(bundle, table, &pass, err)
                      : read_shader_pass(bundle, table, folders, &pass, err);
        if (!ok)
            return FAIL_IN(err, "pass '%s'", pass.name);
        if (!is_idle(&pass))
            bundle->passes[bundle->pass_count++] = pass;
    }
    return true;
}

bool bundle_read(Bundle *bundle, const PlanSource *source, Error *err) {
    /* The plan points into both. */
    const json_t *table = arena_json(&bundle->arena, json_incref((json_t *)source->table));
    Texts folders = texts_copy(&bundle->arena, source->folders);
    size_t own = json_object_size(json_object_get(table, "scratch")) +
                 json_object_size(json_object_get(table, "constants"));
    if (source->buffer_count + own > BUNDLE_MOST_BUFFERS)
        return FAIL(err, ERROR_FAILED, "past the limit of %d buffers", BUNDLE_MOST_BUFFERS);
    size_t passes = MIN(json_array_size(json_object_get(table, "passes")), BUNDLE_MOST_PASSES);
    bundle->buffers = arena_allocate(&bundle->arena, source->buffer_count + own + passes,
                                     sizeof *bundle->buffers);
    for (; bundle->buffer_count < source->buffer_count; bundle->buffer_count++)
        bundle->buffers[bundle->buffer_count] = source->buffers[bundle->buffer_count];
    bool ok = text_check_fields(table, "scratch constants passes", err) &&
              read_buffers(bundle, table, "scratch", ROLE_SCRATCH, err) &&
              read_buffers(bundle, table, "constants", ROLE_CONSTANT, err) &&
              read_passes(bundle, json_object_get(table, "passes"), folders, err);
    if (!ok)
        err->kind = ERROR_FAILED;
    return ok;
}
