/* Finds what `run WHAT` names: a problem, a preset or a sweep file. */
#include "sweep/sweep.h"

#include "base/text.h"
#include "platform/file.h"
#include "script/script.h"

#include <string.h>

static const char *preset_folder(const Catalog *catalog) {
    return arena_format(catalog->arena, "%s/scripts/presets", catalog->home);
}

json_t *sweep_presets(const Catalog *catalog) {
    Arena *arena = catalog->arena;
    const char *folder = preset_folder(catalog);
    const json_t *files = folder_list(arena, folder);
    json_t *presets = arena_json(arena, json_object());
    for (size_t i = 0; i < json_array_size(files); i++) {
        Error ignored;
        const char *file = json_text_at(files, i);
        const char *text =
            file_read(arena, arena_format(arena, "%s/%s", folder, file), MIB, NULL, &ignored);
        if (!text || !text_ends_with(file, ".lua"))
            continue;
        text += strspn(text, "- "); /* the first line is a comment that sums it up */
        json_set_text(presets,
                      arena_format(arena, "%.*s", (int)(strlen(file) - strlen(".lua")), file),
                      arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text));
    }
    return presets;
}

static const json_t *run_sweep_file(const SweepParams *params, const char *path, Error *err) {
    Arena *arena = params->catalog->arena;
    json_t *data = json_array(), *device = limits_to_json(&params->device);
    for (size_t i = 0; i < params->dataset_count; i++)
        json_append_text(data, params->datasets[i]->name);
    json_t *folders = arena_json(arena, json_array());
    json_append_text(folders, path_folder(arena, path));
    json_append_text(folders, preset_folder(params->catalog));
    const json_t *globals =
        arena_json(arena, json_pack("{s:o, s:o}", "data", data, "device", device));
    const json_t *entries =
        script_run(arena, &(ScriptCall){.path = path, .folders = folders, .globals = globals}, err);
    if (entries && json_array_size(entries))
        return entries;
    if (entries)
        error_set(err, ERROR_USAGE, "%s must return a list of { problem =, methods =, axes = }",
                  path);
    err->kind = ERROR_USAGE;
    return NULL;
}

const json_t *sweep_entries(const SweepParams *params, const char *what, Error *err) {
    Arena *arena = params->catalog->arena;
    json_t *known = json_keys(arena, sweep_presets(params->catalog));
    if (json_list_has(known, what))
        return run_sweep_file(
            params, arena_format(arena, "%s/%s.lua", preset_folder(params->catalog), what), err);
    for (size_t i = 0; i < PROBLEM_COUNT; i++) {
        if (strcmp(PROBLEMS[i]->name, what) == 0)
            return arena_json(arena, json_pack("[{s:s}]", "problem", what));
        json_append_text(known, PROBLEMS[i]->name);
    }
    if (file_exists(what))
        return run_sweep_file(params, what, err);
    if (strpbrk(what, "/."))
        error_set(err, ERROR_USAGE, "no sweep file %s", what);
    else
        text_unknown("problem or preset", what, known, err);
    return NULL;
}
