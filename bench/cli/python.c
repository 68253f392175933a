#include "cli/python.h"

#include "platform/process.h"
#include "platform/python.h"

#include <string.h>

bool python_hand_over(Arena *arena, int argc, char **argv, Error *err) {
    Texts arguments = {(const char **)argv, (size_t)argc, 0};
    const char *const *command = python_command(arena, "tilesweep", arguments, err);
    return command && process_replace(command, err);
}

bool python_start(Arena *arena, const char *module, Texts arguments, Piped *piped, Error *err) {
    const char *const *command = python_command(arena, module, arguments, err);
    return command && piped_start(piped, command, false, err);
}

const char *python_import(Arena *arena, const char *file, Error *err) {
    const char *words[] = {"import", "--cache", "--", file};
    const char *const *command =
        python_command(arena, "tilesweep", (Texts){words, COUNT_OF(words), 0}, err);
    if (!command)
        return NULL;
    int code;
    char *folder = process_capture(arena, command, false, &code, err);
    if (folder && code == 0) {
        folder[strcspn(folder, "\n")] = '\0';
        return folder;
    }
    if (folder)
        error_set(err, ERROR_USAGE, "cannot import %s; 'tilesweep import --help' has more options",
                  file);
    return NULL;
}
