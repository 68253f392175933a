#include "platform/python.h"

#include "platform/file.h"
#include "platform/system.h"

const char *const *python_command(Arena *arena, const char *module, Texts arguments, Error *err) {
    const char *home = system_home(arena, err);
    if (!home)
        return NULL;
    const char *python = system_variable("TILESWEEP_PYTHON"), *path = system_variable("PYTHONPATH");
    if (!python) {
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
    Texts command = {0};
    LIST_ADD(arena, command, arena_format(arena, "%s", python));
    LIST_ADD(arena, command, "-m");
    LIST_ADD(arena, command, module);
    LIST_EACH(argument, arguments)
        LIST_ADD(arena, command, *argument);
    LIST_ADD(arena, command, NULL);
    system_set_variable("PYTHONPATH", arena_format(arena, "%s/scripts%s%s", home, path ? ":" : "",
                                                   path ? path : ""));
    system_set_variable("PYTHONSAFEPATH", "1"); /* no module comes from the working folder */
    system_set_variable("PYTHONOPTIMIZE", "");  /* or no assertion in a user's check would run */
    system_set_variable("TILESWEEP_BINARY", system_executable(arena));
    return command.items;
}
