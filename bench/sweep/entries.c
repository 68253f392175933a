/* Finds what `run WHAT` names: a problem, a preset or a sweep file. */
#include "sweep/sweep.h"

#include "base/text.h"
#include "platform/file.h"
#include "script/script.h"

#include <string.h>

static const char *preset_folder(const Catalog *catalog) {
    return arena_format(catalog->arena, "%s/scripts/presets", catalog->home);
}

Presets sweep_presets(const Catalog *catalog) {
    Arena *arena = catalog->arena;
    const char *folder = preset_folder(catalog);
    Texts files = folder_list(arena, folder);
    Presets presets = {0};
    LIST_EACH(each, files) {
        Error ignored;
        const char *file = *each;
        const char *text =
            file_read(arena, arena_format(arena, "%s/%s", folder, file), MIB, NULL, &ignored);
        if (!text || !text_ends_with(file, ".lua"))
            continue;
        text += strspn(text, "- "); /* the first line is a comment that sums it up */
        LIST_ADD(arena, presets,
                 (Preset){arena_format(arena, "%.*s", (int)(strlen(file) - strlen(".lua")), file),
                          arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text)});
    }
    return presets;
}

static const json_t *run_sweep_file(const SweepParams *params, const char *path, Error *err) {
    Arena *arena = params->catalog->arena;
    json_t *data = json_array(), *device = limits_to_json(&params->device);
    for (size_t i = 0; i < params->dataset_count; i++)
        json_array_append_new(data, json_text(params->datasets[i]->name));
    Texts folders = {0};
    LIST_ADD(arena, folders, path_folder(arena, path));
    LIST_ADD(arena, folders, preset_folder(params->catalog));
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
    Presets presets = sweep_presets(params->catalog);
    Texts known = {0};
    LIST_EACH(preset, presets)
        LIST_ADD(arena, known, preset->name);
    if (texts_has(known, what))
        return run_sweep_file(
            params, arena_format(arena, "%s/%s.lua", preset_folder(params->catalog), what), err);
    texts_merge(arena, &known, catalog_problem_names(params->catalog));
    if (texts_has(known, what))
        return arena_json(arena, json_pack("[{s:s}]", "problem", what));
    if (file_exists(what))
        return run_sweep_file(params, what, err);
    if (strpbrk(what, "/."))
        error_set(err, ERROR_USAGE, "no sweep file %s", what);
    else
        texts_unknown("problem or preset", what, known, err);
    return NULL;
}
