#include "cli/options.h"

#include "base/text.h"
#include "measure/sampler.h"
#include "platform/system.h"

#include <getopt.h>
#include <string.h>

typedef enum { FLAG, TEXT, LIST, NAMES, AXIS, COUNT, NUMBER } OptionType;

typedef struct {
    const char *name;
    char letter;
    OptionType type;
    size_t offset;
    unsigned commands;
    const char *argument, *initial;
    double least, most;
    const char *help;
} Option;

#define AT(field) offsetof(Options, field)
#define TIMING (COMMAND_RUN | COMMAND_PROFILE)
#define RUNNING (TIMING | COMMAND_VERIFY)
#define ON_DEVICE (RUNNING | COMMAND_DEVICES)
#define STRING(macro) STRING_OF(macro)
#define STRING_OF(text) #text

/* clang-format off */
static const Option OPTIONS[] = {
    {"output", 'o', TEXT, AT(output), TIMING, "DIR",
     .help = "the results folder"},
    {"methods", 'm', NAMES, AT(methods), RUNNING, "NAME,...",
     .help = "only these methods"},
    {"axis", 'a', AXIS, AT(axes), RUNNING, "AXIS=V,...",
     .help = "values of an axis or a tunable; 'all' for every listed one"},
    {"data", 0, LIST, AT(data), TIMING, "PATH",
     .help = "a dataset folder, or a file or Parquet folder to import; may be repeated"},
    {"kernels", 0, LIST, AT(kernels), RUNNING | COMMAND_LIST | COMMAND_INSPECT, "DIR",
     .help = "your methods and problems, under DIR/PROBLEM/; may be repeated"},
    {"define", 'D', AXIS, AT(axes), COMMAND_INSPECT, "NAME=VALUE",
     .help = "a macro, override or constant that the shader needs"},
    {"entry", 0, TEXT, AT(entries), COMMAND_INSPECT, "NAME,...",
     .help = "only these entry points"},
    {"device", 0, TEXT, AT(device), ON_DEVICE, "INDEX|NAME",
     .help = "part of a Vulkan device's name; chromium, dawn or browser; or sim:SIZE"},
    {"listen", 0, TEXT, AT(listen), ON_DEVICE, "[HOST:]PORT",
     .help = "for --device browser: where to serve the page"},
    {"certificate", 0, TEXT, AT(certificate), ON_DEVICE, "FILE",
     .help = "serve it over HTTPS, as any HOST but this machine's own needs"},
    {"key", 0, TEXT, AT(key), ON_DEVICE, "FILE",
     .help = "the certificate's key, unless that file holds it"},
    {"limits", 0, TEXT, AT(limits), RUNNING, "LIMITS",
     .help = "stay within webgpu, webgpu-subgroups, vulkan-min, or NAME=VALUE,..."},
    {"dry-run", 0, FLAG, AT(dry_run), COMMAND_RUN,
     .help = "print each configuration's plan, and run nothing"},
    {"emit", 0, TEXT, AT(emit), COMMAND_RUN, "timed|source",
     .help = "with --dry-run --json: each bundle with its code, as timed or untranslated"},
    {"json", 0, FLAG, AT(json), COMMAND_DEVICES | COMMAND_LIST | COMMAND_RUN,
     .help = "print JSON (for run: with --dry-run)"},
    {"resume", 0, FLAG, AT(resume), COMMAND_RUN,
     .help = "keep the folder's rows, and measure what is missing or changed"},
    {"shard", 0, TEXT, AT(shard), COMMAND_RUN | COMMAND_VERIFY, "I/N",
     .help = "only the I-th of N equal parts, from 1"},
    {"dump", 0, TEXT, AT(dump), COMMAND_RUN, "DIR",
     .help = "write one configuration's buffers as NAME.bin; untimed without -o"},
    {"quick", 0, FLAG, AT(quick), COMMAND_VERIFY,
     .help = "default tunables only, and fewer cases"},
    {"seed", 0, COUNT, AT(seed), RUNNING, "N", "1", 0, UINT32_MAX,
     "of generated data"},
    {"order-seed", 0, COUNT, AT(order_seed), COMMAND_RUN, "N", NULL, 0, UINT32_MAX,
     "of the order of measuring, which otherwise differs each run"},
    {"samples", 0, COUNT, AT(samples), TIMING, "N", STRING(DEFAULT_LEAST_SAMPLES), 6, MOST_SAMPLES,
     "the least number of samples"},
    {"precision", 0, NUMBER, AT(precision), TIMING, "SHARE", "0.01", 0, 10,
     "sample until the median's 95% interval is within this"},
    {"max-time", 0, NUMBER, AT(max_time), TIMING, "SECONDS", "0.3", 0, 3600,
     "or for at most this long past the least samples"},
    {"pause", 0, NUMBER, AT(pause), COMMAND_RUN, "SECONDS", "0", 0, 3600,
     "idle before timing each configuration, to test the canary"},
    {"robust", 0, FLAG, AT(robust), TIMING,
     .help = "keep robust buffer access on while timing, not only in the proof"},
    {"no-sanitize", 0, FLAG, AT(no_sanitize), RUNNING,
     .help = "skip the simulator's search for races and stray accesses"},
    {"timeout", 0, NUMBER, AT(timeout), RUNNING, "SECONDS", "60", 0.1, 86400,
     "after which a submission, or a call of a problem.py, counts as hung"},
    {"validate", 0, FLAG, AT(validate), RUNNING,
     .help = "run under Vulkan's validation layer; a message fails the row"},
    {"help", 'h', FLAG, AT(help), ~0U,
     .help = "this text"},
};
/* clang-format on */

enum { FIRST_CODE = 256 };

static bool add_axis(Options *options, const char *text, Error *err) {
    Arena *arena = options->arena;
    const char *equals = strchr(text, '=');
    Texts values = texts_split(arena, equals ? equals + 1 : "", ',');
    if (!equals || !values.count)
        return FAIL(err, ERROR_USAGE, "'%s' is not of the form AXIS=VALUE,VALUE", text);
    for (size_t i = 1; i < values.count; i++) {
        const char *value = values.items[i];
        if (value[0] == '0' && strlen(value) == 3 && !value[strspn(value, "0123456789")])
            return FAIL(err, ERROR_USAGE,
                        "'%s': commas separate values, so write a number without them", text);
    }
    Texts name = texts_split(arena, arena_format(arena, "%.*s", (int)(equals - text), text), '=');
    const char *key = name.count ? name.items[0] : "";
    json_t *list = arena_json(arena, texts_to_json(values));
    if (json_array_extend(json_object_get(options->axes, key), list) != 0)
        json_object_set(options->axes, key, list);
    return true;
}

static bool store(Options *options, const Option *option, const char *text, Error *err) {
    void *field = (char *)options + option->offset;
    if (option->type != FLAG && !text[strspn(text, option->type == NAMES ? ", \t" : "")])
        return FAIL(err, ERROR_USAGE, "its value is empty");
    switch (option->type) {
    case FLAG:
        *(bool *)field = true;
        return true;
    case TEXT:
        *(const char **)field = text;
        return true;
    case LIST:
        LIST_ADD(options->arena, *(Texts *)field, text);
        return true;
    case NAMES: {
        Texts names = texts_split(options->arena, text, ',');
        LIST_EACH(name, names)
            LIST_ADD(options->arena, *(Texts *)field, *name);
        return true;
    }
    case AXIS:
        return add_axis(options, text, err);
    case COUNT:
        return text_to_count(text, (uint64_t)option->most, field, err) &&
               ((double)*(uint64_t *)field >= option->least ||
                FAIL(err, ERROR_USAGE, "must be at least %g", option->least));
    default:
        return text_to_number(text, option->least, option->most, field, err);
    }
}

static void set_defaults(Options *options, Arena *arena) {
    Error never;
    *options = (Options){.arena = arena,
                         .axes = arena_json(arena, json_object()),
                         .order_seed = (uint64_t)(system_now() * 1e6) & UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (OPTIONS[i].initial)
            store(options, &OPTIONS[i], OPTIONS[i].initial, &never);
}

static const Option *option_for(int code) {
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (code == FIRST_CODE + (int)i || (code && code == OPTIONS[i].letter))
            return &OPTIONS[i];
    return NULL;
}

static bool refuse(Arena *arena, int code, const char *word, Texts known, Error *err) {
    if (code == ':')
        return FAIL(err, ERROR_USAGE, "%s needs a value", word);
    if (optopt >= FIRST_CODE)
        return FAIL(err, ERROR_USAGE, "--%s takes no value", option_for(optopt)->name);
    return texts_unknown("option",
                         optopt ? arena_format(arena, "-%c", optopt)
                                : arena_format(arena, "%.*s", (int)strcspn(word, "="), word),
                         known, err);
}

bool options_parse(Options *options, Arena *arena, CommandId command, int argc, char **argv,
                   Error *err) {
    set_defaults(options, arena);
    LIST_ADD(arena, options->command_line, "tilesweep");
    for (int i = 0; i < argc; i++)
        LIST_ADD(arena, options->command_line, argv[i]);
    struct option longs[COUNT_OF(OPTIONS) + 1] = {0}, *next = longs;
    const char *letters = "-:"; /* operands in place, and errors left to us */
    Texts known = {0};
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (!(option->commands & command))
            continue;
        *next++ =
            (struct option){option->name, option->type == FLAG ? no_argument : required_argument,
                            NULL, FIRST_CODE + (int)(option - OPTIONS)};
        LIST_ADD(arena, known, arena_format(arena, "--%s", option->name));
        if (option->letter)
            letters = arena_format(arena, "%s%c%s", letters, option->letter,
                                   option->type == FLAG ? "" : ":");
    }
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        const Option *option = option_for(code);
        if (code == 1)
            LIST_ADD(arena, options->operands, optarg);
        else if (!option)
            return refuse(arena, code, argv[optind - 1], known, err);
        else if (!store(options, option, optarg, err))
            return FAIL_IN(err, "--%s", option->name);
    }
    for (int i = optind; i < argc; i++)
        LIST_ADD(arena, options->operands, argv[i]);
    return true;
}

void options_print_help(CommandId command, FILE *out) {
    Arena arena = {0};
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++)
        if (option->commands & command)
            fprintf(out, "  %-3s %-20s %s%s\n",
                    option->letter ? arena_format(&arena, "-%c,", option->letter) : "",
                    arena_format(&arena, "--%s %s", option->name,
                                 option->argument ? option->argument : ""),
                    option->help,
                    option->initial ? arena_format(&arena, " (%s)", option->initial) : "");
    arena_free(&arena);
}
