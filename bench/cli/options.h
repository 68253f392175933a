/* The command line. One table in options.c serves parsing and --help. */
#pragma once

#include "base/texts.h"

#include <stdio.h>

typedef enum {
    COMMAND_DEVICES = 1 << 0,
    COMMAND_LIST = 1 << 1,
    COMMAND_RUN = 1 << 2,
    COMMAND_VERIFY = 1 << 3,
    COMMAND_PROFILE = 1 << 4,
    COMMAND_INSPECT = 1 << 5,
} CommandId;

/*  All of it lives in the arena, or in argv. */
typedef struct {
    Arena *arena;
    Texts command_line, operands, methods, data, kernels;
    json_t *axes; /* names to lists, as a sweep file has them */
    const char *output, *device, *limits, *dump, *shard, *emit, *entries;
    const char *listen, *certificate, *key;
    bool help, json, dry_run, resume, validate, robust, quick, no_sanitize;
    uint64_t seed, order_seed, samples;
    double precision, max_time, timeout, pause;
} Options;

/* argv[0] is the command's name. Failures are ERROR_USAGE. */
bool options_parse(Options *options, Arena *arena, CommandId command, int argc, char **argv,
                   Error *err);
void options_print_help(CommandId command, FILE *out);
