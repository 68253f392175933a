#include "platform/channel.h"

#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
extern char **environ;
#endif

enum { POLL_MS = 100 };

struct Channel {
    int socket;
    pid_t program;
};

static Channel *channel_of(int socket, pid_t program) {
    Channel *channel = allocate(1, sizeof *channel);
    *channel = (Channel){socket, program};
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return channel;
}

Channel *channel_connect(const char *path, Error *err) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    Channel *channel = channel_of(socket(AF_UNIX, SOCK_STREAM, 0), 0);
    if (connect(channel->socket, (struct sockaddr *)&address, sizeof address) != 0) {
        error_set(err, ERROR_FAILED, "cannot connect to %s: %s", path, strerror(errno));
        channel_close(&channel);
    }
    return channel;
}

Channel *channel_start(const char *const *arguments, Error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        error_set(err, ERROR_FAILED, "cannot open a socket: %s", strerror(errno));
        return NULL;
    }
    Channel *channel = channel_of(ends[0], 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t id;
    int problem =
        posix_spawnp(&id, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (problem) {
        error_set(err, ERROR_FAILED, "cannot run %s: %s", arguments[0], strerror(problem));
        channel_close(&channel);
        return NULL;
    }
    channel->program = id;
    return channel;
}

void channel_close(Channel **handle) {
    Channel *channel = *handle;
    if (!channel)
        return;
    close(channel->socket);
    if (channel->program && kill(channel->program, SIGKILL) == 0)
        waitpid(channel->program, NULL, 0);
    free(channel);
    *handle = NULL;
}

/* Counting polls, not reading the clock, keeps a suspended job from looking like a hang. */
static bool transfer(const Channel *channel, short event, char *bytes, size_t size, double patience,
                     Error *err) {
    for (uint64_t quiet = 0; size; process_heartbeat()) {
        if (poll(&(struct pollfd){.fd = channel->socket, .events = event}, 1, POLL_MS) <= 0) {
            if ((double)++quiet * POLL_MS > patience * 1000)
                return FAIL(err, ERROR_LOST, "gave no answer for %g s", patience);
            continue;
        }
        ssize_t moved = event == POLLIN
                            ? recv(channel->socket, bytes, size, MSG_DONTWAIT)
                            : send(channel->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        if (moved <= 0)
            return FAIL(err, ERROR_LOST, "has gone away");
        bytes += moved;
        size -= (size_t)moved;
        quiet = 0;
    }
    return true;
}

bool channel_write(Channel *channel, const void *bytes, size_t size, double patience, Error *err) {
    return transfer(channel, POLLOUT, (char *)bytes, size, patience, err);
}

bool channel_read(Channel *channel, void *bytes, size_t size, double patience, Error *err) {
    return transfer(channel, POLLIN, bytes, size, patience, err);
}

bool channel_send_file(Channel *channel, int file) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof file);
    memcpy(CMSG_DATA(header), &file, sizeof file);
    return sendmsg(channel->socket, &message, MSG_NOSIGNAL) == 1;
}
