#include "device/webgpu/link.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#define MOST_REQUEST_BYTES (32 * MIB)
#define MOST_REPLY_TEXT_BYTES MIB
#define SLOW_REQUEST_S 60.0
enum { MOST_ERROR_BYTES = 1500 };

const char *link_text(Arena *arena, const json_t *object, const char *key, int most) {
    char *text = arena_format(arena, "%.*s", most, json_get_text(object, key));
    for (unsigned char *at = (unsigned char *)text; *at; at++)
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* a C1 control, in UTF-8 */
            at[0] = at[1] = ' ';
        else if (*at < ' ' || *at == 0x7f)
            *at = ' ';
    return text;
}

static bool send_request(Link *link, json_t *request, Cargo cargo, Error *err) {
    char *text = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    size_t size = strlen(text);
    uint32_t sizes[] = {(uint32_t)size, (uint32_t)cargo.out_size};
    bool ok = (link->channel || FAIL(err, ERROR_LOST, "has gone away")) &&
              (sizeof sizes + size + cargo.out_size <= MOST_REQUEST_BYTES ||
               FAIL(err, ERROR_UNSUPPORTED, "a WebGPU device takes at most %d MiB of code",
                    (int)(MOST_REQUEST_BYTES / MIB))) &&
              channel_write(link->channel, sizes, sizeof sizes, link->patience_s, err) &&
              channel_write(link->channel, text, size, link->patience_s, err) &&
              channel_write(link->channel, cargo.out, cargo.out_size, link->patience_s, err);
    free(text);
    return ok;
}

static bool receive_reply(Link *link, Cargo cargo, Error *err) {
    uint32_t sizes[2];
    double patience_s = link->patience_s + (cargo.is_slow ? SLOW_REQUEST_S : 0);
    if (!channel_read(link->channel, sizes, sizeof sizes, patience_s, err))
        return false;
    if (sizes[0] > MOST_REPLY_TEXT_BYTES)
        return FAIL(err, ERROR_LOST, "sent too long a reply");
    char *text = allocate(sizes[0] + 1, 1);
    bool ok = channel_read(link->channel, text, sizes[0], link->patience_s, err);
    json_decref(link->reply);
    link->reply = ok ? json_loadb(text, sizes[0], 0, NULL) : NULL;
    free(text);
    size_t expected = json_object_get(link->reply, "error") ? 0 : cargo.in_size;
    return ok &&
           ((json_is_object(link->reply) && sizes[1] == expected) ||
            FAIL(err, ERROR_LOST, "sent a reply that makes no sense")) &&
           channel_read(link->channel, cargo.in, expected, link->patience_s, err);
}

static bool is_accepted(const json_t *reply, Error *err) {
    if (!json_object_get(reply, "error"))
        return true;
    Arena arena = {0};
    const char *kind = json_get_text(reply, "kind");
    const char *text = link_text(&arena, reply, "error", MOST_ERROR_BYTES);
    if (strcmp(kind, "lost") == 0)
        error_set(err, ERROR_LOST, "lost its device: %s", text);
    else
        error_set(err, strcmp(kind, "unsupported") == 0 ? ERROR_UNSUPPORTED : ERROR_FAILED, "%s",
                  text);
    arena_free(&arena);
    return false;
}

const json_t *link_carry(Link *link, json_t *request, Cargo cargo, Error *err) {
    if (send_request(link, request, cargo, err) && receive_reply(link, cargo, err) &&
        is_accepted(link->reply, err))
        return link->reply;
    if (err->kind == ERROR_LOST) {
        Error cause = *err;
        error_set(err, ERROR_LOST, "%s %s", link->name, cause.text);
        link_close(link);
    }
    return NULL;
}

const json_t *link_ask(Link *link, json_t *request, Error *err) {
    return link_carry(link, request, (Cargo){0}, err);
}

bool link_tell(Link *link, json_t *request, Error *err) {
    return send_request(link, request, (Cargo){0}, err);
}

void link_close(Link *link) {
    channel_close(&link->channel);
    json_decref(link->reply);
    link->reply = NULL;
}
