#include "platform/process.h"

#include "platform/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
extern char **environ;
#else
#include <sys/prctl.h>
#endif

enum { POLL_MS = 100, MOST_PROGRAMS = 32 };

/* What a child and its parent both see. */
typedef struct {
    atomic_uint beats;
    /* Programs that the child has started and not reaped. A hung one would outlive it. */
    _Atomic pid_t programs[MOST_PROGRAMS];
} Shared;

struct Child {
    pid_t id;
    FILE *messages;
    Shared *shared;
    bool ended;
};

static volatile sig_atomic_t interrupted;
static Shared *own; /* in a child */

void process_setup(void) {
    signal(SIGXFSZ, SIG_IGN);
}

static void on_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

void process_catch_interrupts(void) {
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool process_interrupted(void) {
    return interrupted;
}

void process_heartbeat(void) {
    if (own)
        own->beats++;
}

/* 0 stands for a free place. */
static void replace_program(pid_t old_id, pid_t new_id) {
    for (size_t i = 0; own && i < MOST_PROGRAMS; i++) {
        pid_t expected = old_id;
        if (atomic_compare_exchange_strong(&own->programs[i], &expected, new_id))
            return;
    }
}

static bool open_pipe(int ends[2], Error *err) {
    if (pipe(ends) != 0)
        return FAIL(err, ERROR_FAILED, "cannot open a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

static int wait_for(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static _Noreturn void child_main(bool (*work)(FILE *, void *), void *context, int pipe_end) {
#ifndef __APPLE__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    /* Terminals and batch schedulers signal every process, and only the parent may act on it: a
     * child that died first would look like a crash of its configuration. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a driver prints is not this program's output */
    if (work(fdopen(pipe_end, "w"), context))
        exit(EXIT_SUCCESS);
    _exit(EXIT_FAILURE);
}

Child *child_start(bool (*work)(FILE *parent, void *context), void *context, Error *err) {
    int ends[2];
    if (!open_pipe(ends, err))
        return NULL;
    Shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    pid_t id = shared == MAP_FAILED ? -1 : fork();
    if (id == 0) {
        own = shared;
        close(ends[0]);
        child_main(work, context, ends[1]);
    }
    if (id < 0)
        error_set(err, ERROR_FAILED, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    if (id < 0) {
        close(ends[0]);
        return NULL;
    }
    Child *child = allocate(1, sizeof *child);
    *child = (Child){.id = id, .messages = fdopen(ends[0], "r"), .shared = shared};
    setvbuf(child->messages, NULL, _IONBF, 0); /* or poll would miss buffered messages */
    return child;
}

void child_send(FILE *parent, json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    size_t size = strlen(text);
    flockfile(parent);
    if (fwrite(&size, sizeof size, 1, parent) != 1 || fputs(text, parent) < 0 || fflush(parent))
        _exit(EXIT_FAILURE); /* the parent is gone */
    funlockfile(parent);
    free(text);
    json_decref(message);
}

static json_t *read_message(FILE *messages) {
    size_t size;
    if (fread(&size, sizeof size, 1, messages) != 1 || size > GIB)
        return NULL;
    char *text = allocate(size, 1);
    json_t *message = fread(text, size, 1, messages) ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return message;
}

ChildEvent child_receive(Child *child, double patience, json_t **message) {
    unsigned beats = child->shared->beats;
    /* Counting polls, not reading the clock, keeps a suspended job from looking like a hang. */
    for (unsigned quiet = 0; quiet * POLL_MS < patience * 1000; quiet++) {
        struct pollfd watched = {.fd = fileno(child->messages), .events = POLLIN};
        int ready = poll(&watched, 1, POLL_MS);
        if (interrupted)
            return CHILD_INTERRUPTED;
        if (ready > 0) {
            *message = read_message(child->messages);
            child->ended = !*message;
            return child->ended ? CHILD_ENDED : CHILD_MESSAGE;
        }
        if (beats != child->shared->beats) {
            beats = child->shared->beats;
            quiet = 0;
        }
    }
    return CHILD_STALLED;
}

bool child_finish(Child **handle, Error *err) {
    Child *child = *handle;
    if (!child->ended)
        kill(child->id, SIGKILL);
    fclose(child->messages); /* first, or a child that is still writing would never end */
    int status = wait_for(child->id);
    for (size_t i = 0; i < MOST_PROGRAMS; i++)
        if (child->shared->programs[i] > 0)
            kill(child->shared->programs[i], SIGKILL);
    munmap(child->shared, sizeof *child->shared);
    free(child);
    *handle = NULL;
    if (WIFSIGNALED(status))
        return FAIL(err, ERROR_FAILED, "crashed (%s)", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ||
           FAIL(err, ERROR_FAILED, "ended with code %d", WEXITSTATUS(status));
}

static bool spawn(Piped *piped, const char *const *arguments, bool merge_errors, Error *err) {
    int input[2], output[2];
    if (!open_pipe(input, err))
        return false;
    if (!open_pipe(output, err)) {
        close(input[0]);
        close(input[1]);
        return false;
    }
#ifdef F_SETPIPE_SZ
    /* Peers pass gigabytes through these. A refusal only makes that slower. */
    fcntl(input[1], F_SETPIPE_SZ, (int)MIB);
    fcntl(output[0], F_SETPIPE_SZ, (int)MIB);
#endif
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    if (merge_errors)
        posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    pid_t id = 0;
    int problem =
        posix_spawnp(&id, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    *piped = (Piped){fdopen(input[1], "w"), fdopen(output[0], "r"), problem ? 0 : id};
    if (!problem) {
        replace_program(0, id);
        return true;
    }
    piped_finish(piped);
    return FAIL(err, ERROR_FAILED, "cannot run %s: %s", arguments[0], strerror(problem));
}

bool piped_start(Piped *piped, const char *const *arguments, bool merge_errors, Error *err) {
    /* One at a time, or another thread's child could inherit a pipe before it is close-on-exec. */
    static pthread_mutex_t spawning = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&spawning);
    bool ok = spawn(piped, arguments, merge_errors, err);
    pthread_mutex_unlock(&spawning);
    return ok;
}

int piped_finish(Piped *piped) {
    if (piped->input)
        fclose(piped->input);
    if (piped->output)
        fclose(piped->output);
    int status = piped->id ? wait_for((pid_t)piped->id) : 0;
    replace_program((pid_t)piped->id, 0);
    *piped = (Piped){0};
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

char *process_capture(Arena *arena, const char *const *arguments, bool merge_errors, int *code,
                      Error *err) {
    Piped piped;
    if (!piped_start(&piped, arguments, merge_errors, err))
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', piped.output);
    *code = piped_finish(&piped);
    char *output = arena_format(arena, "%s", length > 0 ? text : "");
    free(text);
    return output;
}

bool process_replace(const char *const *arguments, Error *err) {
    fflush(NULL);
    execvp(arguments[0], (char *const *)arguments);
    return FAIL(err, ERROR_USAGE, "cannot run %s: %s", arguments[0], strerror(errno));
}
