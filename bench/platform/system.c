#include "platform/system.h"

#include "base/texts.h"
#include "platform/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <sched.h>
#endif

double system_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void system_sleep(double seconds) {
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

const char *system_date(Arena *arena) {
    char text[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return arena_format(arena, "%s", text);
}

unsigned system_cpu_count(void) {
#ifndef __APPLE__
    cpu_set_t allowed; /* a batch scheduler grants fewer than the machine has */
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MAX(online, 1);
}

uint64_t system_memory_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t system_peak_memory_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (uint64_t)usage.ru_maxrss;
#else
    return (uint64_t)usage.ru_maxrss * KIB;
#endif
}

const char *system_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

unsigned system_terminal_width(FILE *stream) {
    const char *terminal = system_variable("TERM");
    if (!isatty(fileno(stream)) || (terminal && strcmp(terminal, "dumb") == 0))
        return 0;
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

bool system_uses_colour(FILE *stream) {
    return system_terminal_width(stream) && !system_variable("NO_COLOR");
}

const char *system_executable(Arena *arena) {
#ifdef __APPLE__
    char link[PATH_MAX] = "";
    _NSGetExecutablePath(link, &(uint32_t){sizeof link});
#else
    const char *link = "/proc/self/exe";
#endif
    return path_absolute(arena, link);
}

const char *system_home(Arena *arena, Error *err) {
    enum { LEVELS = 4 }; /* bin/, build/ or build/VARIANT/ */
    const char *folder = system_executable(arena);
    for (int level = 0; level < LEVELS; level++) {
        folder = path_folder(arena, folder);
        const char *homes[] = {arena_format(arena, "%s/share/tilesweep", folder), folder};
        for (size_t i = 0; i < COUNT_OF(homes); i++)
            if (folder_exists(arena_format(arena, "%s/kernels/harness", homes[i])))
                return homes[i];
    }
    error_set(err, ERROR_USAGE,
              "cannot find kernels/ or share/tilesweep/ above %s; link to the program instead of "
              "copying it, or use 'make install'",
              system_executable(arena));
    return NULL;
}

const char *system_find_program(Arena *arena, const char *name) {
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? name : NULL;
    const char *path = system_variable("PATH");
    Texts folders = {0}, listed = texts_split(arena, path ? path : "", ':');
    LIST_ADD(arena, folders, path_folder(arena, system_executable(arena)));
    LIST_EACH(folder, listed)
        LIST_ADD(arena, folders, *folder);
    LIST_EACH(folder, folders) {
        const char *program = arena_format(arena, "%s/%s", *folder, name);
        if (file_exists(program) && access(program, X_OK) == 0)
            return program;
    }
    return NULL;
}

const char *system_cache_folder(Arena *arena) {
    const char *folder = system_variable("TILESWEEP_CACHE");
    if (folder)
        return folder;
    folder = system_variable("XDG_CACHE_HOME");
    if (folder)
        return arena_format(arena, "%s/tilesweep", folder);
    folder = system_variable("HOME");
    return folder ? arena_format(arena, "%s/.cache/tilesweep", folder) : NULL;
}

const char *system_temporary_folder(Arena *arena, Error *err) {
    const char *parent = system_variable("TMPDIR");
    char *folder = arena_format(arena, "%s/tilesweep-XXXXXX", parent ? parent : "/tmp");
    if (mkdtemp(folder))
        return folder;
    error_set(err, ERROR_FAILED, "cannot create %s: %s", folder, strerror(errno));
    return NULL;
}

void system_set_variable(const char *name, const char *value) {
    setenv(name, value, 1);
}
