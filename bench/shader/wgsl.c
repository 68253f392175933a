/* WGSL through the naga command. */
#include "shader/wgsl.h"

#include "base/hash.h"
#include "base/text.h"
#include "cache/cache.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/system.h"
#include "shader/spirv.h"

#include <stdlib.h>

/* naga checks no index unless asked to; a browser clamps them all. -g is for variables' names. */
#define NAGA_OPTIONS "--index-bounds-check-policy restrict --spirv-version 1.3 --compact -g"

static const char *find_naga(Arena *arena, Error *err) {
    const char *chosen = getenv("TILESWEEP_NAGA");
    bool is_chosen = chosen && *chosen;
    const char *naga = system_find_program(arena, is_chosen ? chosen : "naga");
    if (!naga && is_chosen)
        error_set(err, ERROR_UNSUPPORTED,
                  "WGSL needs naga, and TILESWEEP_NAGA names %s, which is not a program", chosen);
    else if (!naga)
        error_set(err, ERROR_UNSUPPORTED,
                  "WGSL needs naga, which is not beside tilesweep or on PATH. Get it with 'make "
                  "naga' in a checkout, or 'cargo install --locked naga-cli@30.0.1'");
    return naga;
}

static json_t *make_command(Arena *arena, const char *naga, const WgslInterface *found,
                            const char *entry) {
    json_t *command = text_split(arena, NAGA_OPTIONS, ' ');
    json_array_insert_new(command, 0, json_text(naga));
    if (entry) {
        json_append_text(command, "--entry-point");
        json_append_text(command, entry);
    }
    if (json_array_size(found->overrides)) {
        json_append_text(command, "--override");
        json_append_text(command, text_join(arena, found->overrides, ","));
    }
    return command;
}

/* The key covers naga itself, its options and the source, and no path. */
static bool make_key(const json_t *command, const WgslText *wgsl, uint64_t *key, Error *err) {
    Mapping naga;
    if (!file_map(json_text_at(command, 0), &naga, err))
        return false;
    *key = hash_text(hash_bytes(0, naga.bytes, naga.size), wgsl->text);
    file_unmap(&naga);
    for (size_t i = 1; i < json_array_size(command); i++)
        *key = hash_text(*key, json_text_at(command, i));
    return true;
}

static const void *run_naga(Arena *arena, const json_t *command, const WgslText *wgsl, size_t *size,
                            Error *err) {
    const char *folder = system_temporary_folder(arena, err);
    if (!folder)
        return NULL;
    size_t count = json_array_size(command);
    const char **arguments = arena_allocate(arena, count + 3, sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = json_text_at(command, i);
    const char *input = arguments[count] = arena_format(arena, "%s/shader.wgsl", folder);
    const char *output = arguments[count + 1] = arena_format(arena, "%s/shader.spv", folder);
    int code = 0;
    const void *module = NULL;
    char *report = file_replace(input, wgsl->text, strlen(wgsl->text), err)
                       ? process_capture(arena, arguments, true, &code, err)
                       : NULL;
    if (report && code != 0)
        wgsl_explain(arena, wgsl, report, err);
    else if (report)
        module = file_read(arena, output, SHADER_MOST_BYTES, size, err);
    folder_remove(folder);
    return module;
}

static bool compile(Arena *arena, Shader *shader, const ShaderSource *source, Error *err) {
    WgslText wgsl;
    WgslInterface found;
    const char *naga = find_naga(arena, err);
    if (!naga || !wgsl_read(arena, source, &wgsl, err) ||
        !wgsl_scan(arena, &wgsl, source->defines, &found, err))
        return false;
    /* A syntax error may be what hides the entry points, so with none naga speaks first. */
    const char *entry = entry_choose(found.entries, source->entry, err);
    if (!entry && json_array_size(found.entries))
        return FAIL_IN(err, "%s", source->path);

    const json_t *command = make_command(arena, naga, &found, entry);
    uint64_t key;
    size_t bytes = 0;
    if (!make_key(command, &wgsl, &key, err))
        return false;
    const void *module = cache_load(arena, "spirv", key, &bytes);
    if (!module) {
        if (!(module = run_naga(arena, command, &wgsl, &bytes, err)))
            return false;
        if (!spirv_has_header(module, bytes))
            return FAIL(err, ERROR_FAILED, "%s wrote no SPIR-V module", naga);
        cache_store("spirv", key, module, bytes);
    }
    if (!entry)
        return FAIL_IN(err, "%s", source->path);
    shader->words = module;
    shader->bytes = bytes;
    wgsl_share_zeroing(shader);
    spirv_take_lines(shader);
    for (ShaderLine *line = shader->lines; line < shader->lines + shader->line_count; line++) {
        size_t number = line->line;
        line->path = arena_format(&shader->arena, "%s", wgsl_file(&wgsl, &number));
        line->line = (uint32_t)number;
    }
    return true;
}

bool wgsl_compile(Shader *shader, const ShaderSource *source, Error *err) {
    Arena arena = {0};
    Error outcome = {0};
    bool ok = compile(&arena, shader, source, &outcome);
    if (!ok)
        *err = outcome;
    arena_free(&arena);
    return ok;
}
