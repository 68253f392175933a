#include "base/error.h"

#include "platform/system.h"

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

void note(const char *format, ...) {
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    /* On a terminal, a line of progress may be waiting to be redrawn. */
    fprintf(stderr, "%stilesweep: %s\n", system_terminal_width(stderr) ? ERASE_LINE : "", text);
}
