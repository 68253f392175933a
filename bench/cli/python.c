#include "cli/python.h"

#include "platform/file.h"
#include "platform/process.h"
#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

/* Sets up the environment, and returns a command line with room for `extra` more arguments. */
static const char **python_command(Arena *arena, const char *module, size_t extra, size_t *used,
                                   Error *err) {
    const char *home = system_home(arena, err);
    if (!home)
        return NULL;
    const char *python = getenv("TILESWEEP_PYTHON"), *path = getenv("PYTHONPATH");
    if (!python || !*python) {
        const char *own = arena_format(arena, "%s/.venv/bin/python", home);
        python = file_exists(own) ? own : "python3";
    }
    if (!system_find_program(arena, python)) {
        error_set(err, ERROR_USAGE,
                  "this command needs Python 3, and there is no %s; run it on a machine that has "
                  "one, or set TILESWEEP_PYTHON",
                  python);
        return NULL;
    }
    system_set_variable("PYTHONPATH", arena_format(arena, "%s/scripts%s%s", home,
                                                   path && *path ? ":" : "", path ? path : ""));
    system_set_variable("PYTHONSAFEPATH", "1"); /* no module comes from the working folder */
    system_set_variable("TILESWEEP_BINARY", system_executable(arena));
    const char *start[] = {python, "-m", module};
    *used = COUNT_OF(start);
    return memcpy(arena_allocate(arena, *used + extra + 1, sizeof *start), start, sizeof start);
}

bool python_hand_over(Arena *arena, int argc, char **argv, Error *err) {
    size_t used;
    const char **command = python_command(arena, "tilesweep", (size_t)argc, &used, err);
    if (!command)
        return false;
    memcpy(command + used, argv, (size_t)argc * sizeof *argv);
    return process_replace(command, err);
}

bool python_start(Arena *arena, const char *module, Texts arguments, Piped *piped, Error *err) {
    size_t used;
    const char **command = python_command(arena, module, arguments.count, &used, err);
    if (!command)
        return false;
    memcpy(command + used, arguments.items, arguments.count * sizeof *command);
    return piped_start(piped, command, false, err);
}

const char *python_import(Arena *arena, const char *file, Error *err) {
    const char *arguments[] = {"import", "--cache", "--", file};
    size_t used;
    int code;
    const char **command = python_command(arena, "tilesweep", COUNT_OF(arguments), &used, err);
    if (!command)
        return NULL;
    memcpy(command + used, arguments, sizeof arguments);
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
