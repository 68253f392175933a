#include "problem/interpreter.h"

#include "base/json.h"
#include "platform/channel.h"
#include "platform/python.h"
#include "platform/thread.h"

#include <stdlib.h>
#include <string.h>

/* Python ends itself when a call overruns. This is for its own start, and for a stopped process. */
#define GRACE_S 60.0
enum { MOST_LAST_WORDS = 1 << 14 };

struct Interpreter {
    Interpreter *next;
    Arena arena;
    const char *path, *hash;
    const char *const *command;
    double patience_s;
    Lock *lock;
    Channel *channel;
    uint64_t frames;
};

static Interpreter *all_interpreters;

/* The traceback lists the innermost call first, as: File "PATH", line 12 in check */
static bool explain_death(const Interpreter *interpreter, const char *words, Error *err) {
    static const char FRAME[] = "problem.py\", line ", FATAL[] = "Fatal Python error: ";
    Arena arena = {0};
    const char *line = strstr(words, FRAME), *fatal = strstr(words, FATAL);
    const char *cause = "Python ended with no answer";
    if (fatal)
        cause = arena_format(&arena, "Python crashed (%.*s)",
                             (int)strcspn(fatal + strlen(FATAL), "\n"), fatal + strlen(FATAL));
    else if (strstr(words, "Timeout") == words)
        cause = arena_format(&arena, "still running after %g s; --timeout allows more",
                             interpreter->patience_s);
    if (line)
        error_set(err, ERROR_FAILED, "%s:%lu: %s", interpreter->path,
                  strtoul(line + strlen(FRAME), NULL, 10), cause);
    else
        error_set(err, ERROR_FAILED, "%s: %s", interpreter->path, cause);
    arena_free(&arena);
    return false;
}

static bool read_bytes(const Interpreter *interpreter, void *bytes, size_t size) {
    Error unused;
    return channel_read(interpreter->channel, bytes, size, interpreter->patience_s + GRACE_S,
                        &unused);
}

static ErrorKind kind_of(const char *status) {
    return strcmp(status, "wrong") == 0         ? ERROR_WRONG
           : strcmp(status, "unsupported") == 0 ? ERROR_UNSUPPORTED
                                                : ERROR_FAILED;
}

static const json_t *receive(Interpreter *interpreter, Arena *arena, Error *err) {
    char *words = arena_allocate(arena, MOST_LAST_WORDS, 1);
    uint32_t size = 0;
    const json_t *answer = NULL;
    if (read_bytes(interpreter, words, 1) && !*words &&
        read_bytes(interpreter, &size, sizeof size)) {
        char *text = arena_allocate(arena, size, 1);
        if (read_bytes(interpreter, text, size))
            answer = arena_json(arena, json_loadb(text, size, 0, NULL));
    }
    if (!answer) {
        for (size_t at = 1; *words && at + 1 < MOST_LAST_WORDS; at++)
            if (!read_bytes(interpreter, words + at, 1))
                break;
        channel_close(&interpreter->channel);
        explain_death(interpreter, words, err);
    } else if (json_object_get(answer, "error")) {
        error_set(err, kind_of(json_get_text(answer, "status")), "%s",
                  json_get_text(answer, "error"));
        return NULL;
    }
    return answer;
}

/* Returns what the file declares. */
static const json_t *start(Interpreter *interpreter, Arena *arena, Error *err) {
    interpreter->channel = channel_start(interpreter->command, err);
    const json_t *declared = interpreter->channel ? receive(interpreter, arena, err) : NULL;
    if (declared && interpreter->hash &&
        strcmp(json_get_text(declared, "hash"), interpreter->hash) != 0) {
        error_set(err, ERROR_FAILED, "%s changed during the run", interpreter->path);
        declared = NULL;
    }
    if (!declared)
        channel_close(&interpreter->channel);
    return declared;
}

Interpreter *interpreter_open(Arena *arena, const char *path, double patience_s,
                              const json_t **declared, Error *err) {
    Interpreter *interpreter = allocate(1, sizeof *interpreter);
    *interpreter = (Interpreter){all_interpreters, .patience_s = patience_s, .lock = lock_create()};
    all_interpreters = interpreter;
    Arena *own = &interpreter->arena;
    const char *arguments[] = {arena_format(own, "%s", path), arena_format(own, "%g", patience_s)};
    interpreter->path = arguments[0];
    interpreter->command =
        python_command(own, "tilesweep.problem", (Texts){arguments, COUNT_OF(arguments), 0}, err);
    if (!interpreter->command || !(*declared = start(interpreter, arena, err)))
        return NULL;
    interpreter->hash = arena_format(own, "%s", json_get_text(*declared, "hash"));
    channel_close(&interpreter->channel);
    return interpreter;
}

static const json_t *exchange(Interpreter *interpreter, Arena *arena, const Frame *frame,
                              json_t *request, Error *err) {
    json_set_count(request, "frame", frame->id);
    const char *text = arena_adopt(arena, json_dumps(request, JSON_COMPACT));
    uint32_t size = (uint32_t)strlen(text);
    /* Where sending fails the process is gone, and reading finds out why. */
    if (channel_send_file(interpreter->channel, frame->memory->file) &&
        channel_write(interpreter->channel, &size, sizeof size, GRACE_S, err))
        channel_write(interpreter->channel, text, size, GRACE_S, err);
    return receive(interpreter, arena, err);
}

const json_t *interpreter_ask(Interpreter *interpreter, Arena *arena, Frame *frame, json_t *request,
                              Error *err) {
    lock_take(interpreter->lock);
    if (!frame->id)
        frame->id = ++interpreter->frames;
    const json_t *answer = interpreter->channel || start(interpreter, arena, err)
                               ? exchange(interpreter, arena, frame, request, err)
                               : NULL;
    lock_release(interpreter->lock);
    return answer;
}

void interpreter_forget(Interpreter *interpreter, Frame *frame) {
    Arena arena = {0};
    Error unused;
    lock_take(interpreter->lock);
    if (interpreter->channel && frame->id)
        exchange(interpreter, &arena, frame, arena_json(&arena, json_pack("{s:s}", "do", "forget")),
                 &unused);
    lock_release(interpreter->lock);
    arena_free(&arena);
    shared_destroy(&frame->memory);
    frame->id = 0;
}
