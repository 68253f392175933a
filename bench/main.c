#include "base/text.h"
#include "base/version.h"
#include "cli/bridge.h"
#include "cli/commands.h"
#include "cli/python.h"
#include "platform/process.h"
#include "platform/system.h"

#include <string.h>

typedef struct {
    const char *name, *summary;
    /* The rest is missing where the Python package has the command. */
    bool (*run)(const Options *options, Error *err);
    CommandId id;
    size_t least_operands, most_operands;
    const char *usage, *example;
} Command;

/* clang-format off */
static const Command COMMANDS[] = {
    {.name = "survey", .summary = "Measure binning, filtering and sorting, and say what to ship"},
    {"devices", "List the Vulkan devices, or describe a browser's",
     command_devices, COMMAND_DEVICES, 0, 0, "", "--json"},
    {"list", "List problems, methods, tunables, axes and presets",
     command_list, COMMAND_LIST, 0, 1, "[PROBLEM,...] ", "bin --kernels my-kernels"},
    {"run", "Prove and time a problem, a preset or a sweep file",
     command_run, COMMAND_RUN, 1, 1, "PROBLEM|PRESET|FILE.lua -o DIR ",
     "bin -m global,private -a n=4M -a tiles=16,1024 -a workgroup=64,256 -o out"},
    {"verify", "Check methods on edge cases or a sweep, without timing",
     command_verify, COMMAND_VERIFY, 0, 1, "[PROBLEM|PRESET|FILE.lua] ", "bin -m mine --kernels my-kernels"},
    {"profile", "Explain one configuration's time, pass by pass",
     command_profile, COMMAND_PROFILE, 1, 1, "PROBLEM -m METHOD -o DIR ",
     "bin -m private -a tiles=1024 -o profile"},
    {"inspect", "Print a problem's buffers and a shader's bindings, as JSON",
     command_inspect, COMMAND_INSPECT, 1, 2, "PROBLEM [SHADER] ", "compact my.wgsl"},
    {.name = "import", .summary = "Turn a GIS, point-cloud or table file into a dataset"},
    {.name = "report", .summary = "Write charts and a page from results"},
    {.name = "recommend", .summary = "Say which method and parameters to ship"},
    {.name = "tune", .summary = "Go from a dataset to a recommendation within a time budget"},
    {.name = "compare", .summary = "Find what got faster or slower between two runs"},
    {.name = "new", .summary = "Write a method or a problem to start from"},
    {.name = "export", .summary = "Write a kernel as a C header, a JavaScript module or shaders"},
};
/* clang-format on */

static void print_overview(Arena *arena, FILE *out) {
    fputs("tilesweep finds the fastest way to bin, filter, cull and sort spatial features on your "
          "GPU.\n\nUsage: tilesweep COMMAND [OPTIONS]\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        fprintf(out, "  %-10s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\nEach command has --help; --version prints the version.\n\nExample:\n"
          "  tilesweep survey -o out\n",
          out);
    const char *home = system_home(arena, &(Error){0});
    if (home)
        fprintf(out, "\nThe manual starts at %s/README.md\n", home);
}

static bool run_command(Arena *arena, const Command *command, int argc, char **argv, Error *err) {
    if (!command->run)
        return python_hand_over(arena, argc, argv, err);
    Options options;
    if (!options_parse(&options, arena, command->id, argc, argv, err))
        return false;
    if (options.help) {
        printf("%s.\n\nUsage: tilesweep %s %s[OPTIONS]\n\n", command->summary, command->name,
               command->usage);
        options_print_help(command->id, stdout);
        printf("\nExample:\n  tilesweep %s %s\n", command->name, command->example);
        return true;
    }
    size_t operands = options.operands.count;
    if (operands > command->most_operands)
        return FAIL(err, ERROR_USAGE, "unexpected argument '%s'; lists take commas and no spaces",
                    options.operands.items[command->most_operands]);
    if (operands < command->least_operands)
        return FAIL(err, ERROR_USAGE, "usage: tilesweep %s %s[OPTIONS]", command->name,
                    command->usage);
    Piped bridge = {0};
    bool ok = bridge_start(&options, &bridge, err) && command->run(&options, err);
    piped_finish(&bridge);
    return ok;
}

static bool dispatch(Arena *arena, int argc, char **argv, Error *err) {
    if (argc < 1) {
        print_overview(arena, stderr);
        return FAIL(err, ERROR_USAGE, "no command given");
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("tilesweep " TILESWEEP_VERSION);
        return true;
    }
    if (texts_has(texts_split(arena, "--help -h help", ' '), argv[0])) {
        print_overview(arena, stdout);
        return true;
    }
    Texts known = {0};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i].name, argv[0]) == 0)
            return run_command(arena, &COMMANDS[i], argc, argv, err);
        LIST_ADD(arena, known, COMMANDS[i].name);
    }
    return texts_unknown("command", argv[0], known, err);
}

int main(int argc, char **argv) {
    allocator_setup();
    process_setup();
    if (system_terminal_width(stderr))
        note_start_with(ERASE_LINE); /* a line of progress may be waiting to be redrawn */
    Arena arena = {0};
    Error err = {0};
    bool ok = dispatch(&arena, argc - 1, argv + 1, &err);
    arena_free(&arena);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = FAIL(&err, ERROR_FAILED, "cannot write to standard output");
    if (!ok)
        note("%s", err.text);
    return ok ? 0 : error_exit_code(err.kind);
}
