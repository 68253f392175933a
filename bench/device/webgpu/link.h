/* Requests to runtime/js/device/executor.js, and its replies. wire.js has the framing. A reply is
 * untrusted: any member may be missing or of another type. For one thread. */
#pragma once

#include "platform/channel.h"

/* Buffers cross in pieces of at most this. */
#define LINK_PIECE_BYTES (8 * MIB)

typedef struct {
    Channel *channel; /* NULL once it is lost */
    const char *name; /* of the other end, for messages */
    double patience_s;
    json_t *reply;
} Link;

typedef struct {
    const void *out; /* sent with the request */
    size_t out_size;
    void *in; /* gets the reply's bytes, of which there must be exactly so many */
    size_t in_size;
    bool is_slow; /* it compiles, which takes time and is no hang */
} Cargo;

/* Takes over `request`. The reply lasts until the next call. After ERROR_LOST the link is closed.
 */
const json_t *link_carry(Link *link, json_t *request, Cargo cargo, Error *err);
const json_t *link_ask(Link *link, json_t *request, Error *err);
/* Sends a request that gets no reply. */
bool link_tell(Link *link, json_t *request, Error *err);
void link_close(Link *link);

/* A member of a reply, cut to `most` bytes, and with nothing in it that a terminal acts on. */
const char *link_text(Arena *arena, const json_t *object, const char *key, int most);
