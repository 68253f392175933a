#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *err, ErrorKind kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
    err->kind = kind;
}

void error_prefix(Error *err, const char *format, ...) {
    Error cause = *err;
    char context[512];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_set(err, cause.kind, "%s: %s", context, cause.text);
}

int error_exit_code(ErrorKind kind) {
    switch (kind) {
    case ERROR_NONE:
        return 0;
    case ERROR_USAGE:
        return 2;
    case ERROR_LOST:
    case ERROR_NO_DEVICE:
        return 3;
    case ERROR_INTERRUPTED:
        return 130;
    default:
        return 1;
    }
}

static const char *note_start = "";

void note_start_with(const char *text) {
    note_start = text;
}

void note(const char *format, ...) {
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "%stilesweep: %s\n", note_start, text);
}
