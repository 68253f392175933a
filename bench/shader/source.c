/* What the front ends share. */
#include "base/text.h"
#include "platform/file.h"
#include "script/script.h"
#include "shader/frontend.h"

#include <string.h>

char *source_read(Arena *arena, const char *path, Error *err) {
    static const char MARK[] = "\xef\xbb\xbf";
    size_t size;
    char *text = file_read(arena, path, SHADER_MOST_BYTES, &size, err);
    if (!text)
        return NULL;
    if (strlen(text) != size) {
        error_set(err, ERROR_FAILED, "%s is not UTF-8 text; was it saved as UTF-16?", path);
        return NULL;
    }
    return strncmp(text, MARK, strlen(MARK)) == 0 ? text + strlen(MARK) : text;
}

const char *source_find(Arena *arena, const ShaderSource *source, const char *includer,
                        const char *name) {
    json_t *folders = arena_json(arena, json_deep_copy(source->folders));
    json_array_insert_new(folders, 0, json_text(path_folder(arena, includer)));
    return script_find(arena, folders, name);
}

const char *entry_choose(const json_t *names, const char *wanted, Error *err) {
    if (!json_array_size(names)) {
        error_set(err, ERROR_FAILED, "it has no compute entry point");
        return NULL;
    }
    const char *entry = wanted                        ? wanted
                        : json_array_size(names) == 1 ? json_text_at(names, 0)
                                                      : "main";
    if (json_list_has(names, entry))
        return entry;
    text_unknown("compute entry point", entry, names, err);
    if (!wanted)
        error_prefix(err, "the pass needs entry = \"NAME\"");
    return NULL;
}
