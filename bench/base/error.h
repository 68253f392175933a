/* Failures and messages. A function that can fail takes an Error last and returns false or NULL.
 * Thread-safe. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

typedef enum {
    ERROR_NONE,
    ERROR_USAGE,       /* bad options or input */
    ERROR_FAILED,      /* a broken shader, plan or call */
    ERROR_WRONG,       /* the checker refused the output */
    ERROR_UNSUPPORTED, /* legal, but beyond this device or machine */
    ERROR_LOST,        /* the device hung or went away, and must not be called again */
    ERROR_NO_DEVICE,
    ERROR_INTERRUPTED,
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char text[2048];
} Error;

void error_set(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts "context: " before the message. */
void error_prefix(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_result(void) {
    return false;
}

/* Both are false, so that a function can end with `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), error_result())
#define FAIL_IN(...) (error_prefix(__VA_ARGS__), error_result())

int error_exit_code(ErrorKind kind);

/* Prints one line to standard error, after the program's name. */
void note(const char *format, ...) PRINTF_LIKE(1, 2);
/* Call once, before any thread starts: `text` comes before each later note. */
void note_start_with(const char *text);
