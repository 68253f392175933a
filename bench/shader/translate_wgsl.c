/* Edits naga's WGSL, which has one declaration or statement on each line. */
#include "shader/translate.h"
#include "shader/wgsl.h"

#include <stdlib.h>
#include <string.h>

#define BARRIER "workgroupBarrier();"
#define UNIFORM_LOAD "workgroupUniformLoad"

/* Empty lines stay, and a line that is removed becomes NULL. */
static Texts split_lines(Arena *arena, const char *text) {
    Texts lines = {0};
    for (char *rest = arena_format(arena, "%s", text); rest;)
        LIST_ADD(arena, lines, strsep(&rest, "\n"));
    return lines;
}

static const char *join_lines(Arena *arena, Texts lines) {
    Texts kept = {0};
    LIST_EACH(line, lines)
        if (*line)
            LIST_ADD(arena, kept, *line);
    return texts_join(arena, kept, "\n");
}

static const char *unindented(const char *line) {
    return line ? line + strspn(line, " ") : "";
}

/* The first line that starts so, or the number of lines. */
static size_t find_line(Texts lines, const char *start) {
    size_t i = 0;
    while (i < lines.count && strncmp(unindented(lines.items[i]), start, strlen(start)) != 0)
        i++;
    return i;
}

static const char *replaced(Arena *arena, const char *line, const char *old, const char *new) {
    const char *at = strstr(line, old);
    return at ? arena_format(arena, "%.*s%s%s", (int)(at - line), line, new, at + strlen(old))
              : line;
}

/* naga's entry point copies the built-ins to private variables, which are never uniform, and then
 * calls the shader. This makes the shader the entry point. */
static bool merge_entry(Arena *arena, Texts lines, Error *err) {
    size_t entry = find_line(lines, "@compute"), at = entry + 2;
    if (at >= lines.count)
        return FAIL(err, ERROR_UNSUPPORTED, "naga wrote no entry point");
    const char *head = arena_format(arena, "%s\n%s", lines.items[entry], lines.items[entry + 1]);
    for (; at + 1 < lines.count && strstr(lines.items[at], " = "); at++) {
        const char *copy = unindented(lines.items[at]);
        size_t variable = find_line(
            lines, arena_format(arena, "var<private> %.*s:", (int)strcspn(copy, " "), copy));
        if (variable < lines.count)
            lines.items[variable] = NULL;
        head = arena_format(arena, "%s\n    let %s", head, copy);
    }
    const char *call = unindented(lines.items[at]);
    size_t shader =
        find_line(lines, arena_format(arena, "fn %.*s()", (int)strcspn(call, "("), call));
    if (shader >= entry)
        return FAIL(err, ERROR_UNSUPPORTED, "naga's entry point has an unknown form");
    lines.items[shader] = head;
    for (size_t i = entry; i <= at + 1 && i < lines.count; i++)
        lines.items[i] = NULL;
    return true;
}

/* Push constants are laid out as storage is, and a uniform agrees only on scalars and vectors. */
static const char *push_space(Arena *arena, Texts lines, const char *variable) {
    const char *type = strrchr(variable, ' ') + 1;
    size_t at = find_line(lines, arena_format(arena, "struct %.*s {", (int)strlen(type) - 1, type));
    for (at++; at < lines.count && (type = strstr(unindented(lines.items[at]), ": ")); at++)
        if (strstr(type, ": vec") != type && strcmp(type + strlen(": u"), "32,") != 0)
            return "storage";
    return "uniform";
}

/* naga misses `readonly` on a block's members, and writes two attributes of its own. */
static void mend_variables(Arena *arena, Texts lines, const Shader *original,
                           uint32_t push_binding) {
    const ShaderBinding *binding = NULL;
    LIST_EACH(line, lines) {
        if (!*line)
            continue;
        *line = replaced(arena, replaced(arena, *line, "@coherent ", ""), "@volatile ", "");
        if (binding && !binding->writable)
            *line = replaced(arena, *line, "<storage, read_write>", "<storage>");
        const char *group = strstr(*line, "@group("), *slot = strstr(*line, "@binding(");
        binding =
            group && slot
                ? shader_binding(original, (uint32_t)strtoul(strchr(group, '(') + 1, NULL, 10),
                                 (uint32_t)strtoul(strchr(slot, '(') + 1, NULL, 10))
                : NULL;
        if (strstr(*line, "var<immediate>"))
            *line = replaced(arena, *line, "var<immediate>",
                             arena_format(arena, "@group(0) @binding(%u)\nvar<%s>", push_binding,
                                          push_space(arena, lines, *line)));
    }
}

/* naga casts every shift's count, and does not see the constant in a cast. */
static const char *without_idle_casts(Arena *arena, const char *line) {
    static const char CAST[] = "bitcast<u32>(";
    for (const char *at = line; (at = strstr(at, CAST));) {
        const char *number = at + strlen(CAST), *end = number + strspn(number, "0123456789");
        if (end > number && (strncmp(end, "u)", 2) == 0 || strncmp(end, "i)", 2) == 0))
            at = line = arena_format(arena, "%.*s%.*su%s", (int)(at - line), line,
                                     (int)(end - number), number, end + 2);
        else
            at = number;
    }
    return line;
}

/* WGSL has no barrier for a subgroup and no ballot without a vote, and kernels have no textures. */
static void mend_statements(Arena *arena, Texts lines) {
    const char *previous = "";
    LIST_EACH(line, lines) {
        if (!*line)
            continue;
        *line = without_idle_casts(arena, replaced(arena, *line, "subgroupBarrier();", BARRIER));
        *line = replaced(arena, *line, "subgroupBallot()", "subgroupBallot(true)");
        const char *statement = unindented(*line);
        if (strcmp(statement, "textureBarrier();") == 0 ||
            (strcmp(statement, BARRIER) == 0 && strcmp(previous, BARRIER) == 0))
            *line = NULL;
        else
            previous = statement;
    }
}

/* `let x = place;` or `let x = atomicLoad((&place));`. The built-in has a barrier on each side. */
static void load_uniformly(Arena *arena, const char **line) {
    const char *value = strstr(*line, " = ");
    if (!value || strstr(*line, UNIFORM_LOAD))
        return;
    value += strlen(" = ");
    *line = strstr(value, "atomicLoad(") == value
                ? replaced(arena, *line, "atomicLoad", UNIFORM_LOAD)
                : arena_format(arena, "%.*s" UNIFORM_LOAD "(&%.*s);", (int)(value - *line), *line,
                               (int)strlen(value) - 1, value);
    for (int side = -1; side <= 1; side += 2)
        if (strcmp(unindented(line[side]), BARRIER) == 0)
            line[side] = NULL;
}

const char *translate_mend_wgsl(Arena *arena, const char *text, const Shader *original,
                                uint32_t push_binding, Error *err) {
    Texts lines = split_lines(arena, text);
    if (!merge_entry(arena, lines, err))
        return NULL;
    mend_variables(arena, lines, original, push_binding);
    mend_statements(arena, lines);
    text = join_lines(arena, lines);

    Uniformity uniformity = wgsl_uniformity(arena, text, true);
    if (uniformity.problem) {
        error_set(err, ERROR_UNSUPPORTED, "%s", uniformity.problem);
        return NULL;
    }
    lines = split_lines(arena, text);
    LIST_EACH(load, uniformity.shared_loads)
        load_uniformly(arena, &lines.items[wgsl_line_at(text, *load) - 1]);
    return join_lines(arena, lines);
}
