/* Bytes to and from another program, over a local socket. For one thread. */
#pragma once

#include "base/arena.h"

typedef struct Channel Channel;

Channel *channel_connect(const char *path, Error *err);
/* Starts a program whose standard input is the other end. What it prints goes to standard error. */
Channel *channel_start(const char *const *arguments, Error *err);
/* Kills a program that it started. Accepts a NULL channel, and clears the handle. */
void channel_close(Channel **handle);

/* Both give heartbeats, and fail with ERROR_LOST where the other end has closed, or has been silent
 * for `patience` seconds. */
bool channel_write(Channel *channel, const void *bytes, size_t size, double patience, Error *err);
bool channel_read(Channel *channel, void *bytes, size_t size, double patience, Error *err);
/* One byte, which carries a copy of an open file. False where the other end has closed. */
bool channel_send_file(Channel *channel, int file);
