/* Drives a peer program over its standard input and output. docs/reference/peers.md has the
 * protocol. */
#include "device/device.h"

#include "base/text.h"
#include "platform/file.h"
#include "platform/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PIECE_BYTES MIB

typedef struct {
    Runner base;
    Arena arena;
    const char *program;
    Piped peer;
    const Scene *held; /* whose inputs the peer has */
    char *line;
    size_t line_capacity;
} PeerRunner;

static bool stopped(const PeerRunner *self, Error *err) {
    return FAIL(err, ERROR_FAILED, "%s stopped in mid-conversation", path_name(self->program));
}

/* Returns what follows "ok" in the peer's next line. */
static const char *reply(PeerRunner *self, Error *err) {
    static const char DECLINED[] = "unsupported ";
    if (fflush(self->peer.input) != 0 ||
        getline(&self->line, &self->line_capacity, self->peer.output) <= 0) {
        stopped(self, err);
        return NULL;
    }
    process_heartbeat();
    if (strncmp(self->line, "ok", 2) == 0)
        return self->line + 2;
    if (strncmp(self->line, DECLINED, strlen(DECLINED)) == 0)
        error_set(err, ERROR_UNSUPPORTED, "%s", self->line + strlen(DECLINED));
    else
        error_set(err, ERROR_FAILED, "%s: %s", path_name(self->program), self->line);
    return NULL;
}

static bool poison(Runner *runner, Error *err) {
    PeerRunner *self = (PeerRunner *)runner;
    fprintf(self->peer.input, "poison %u\n", POISON);
    return reply(self, err) != NULL;
}

static bool load(Runner *runner, const Scene *input, uint32_t frame, Error *err) {
    PeerRunner *self = (PeerRunner *)runner;
    for (uint32_t i = 0; i < input->buffer_count && self->held != input; i++) {
        const SceneBuffer *buffer = &input->buffers[i];
        if (buffer->role != ROLE_INPUT || buffer->dynamic_only)
            continue;
        fprintf(self->peer.input, "put %s %" PRIu64 "\n", buffer->name, buffer->bytes);
        fwrite(scene_data(input, i, frame), 1, buffer->bytes, self->peer.input);
        if (!reply(self, err))
            return false;
    }
    self->held = input;
    return true;
}

static bool run(Runner *runner, Error *err) {
    PeerRunner *self = (PeerRunner *)runner;
    fputs("run\n", self->peer.input);
    return reply(self, err) != NULL;
}

static bool ask_for(PeerRunner *self, const SceneBuffer *buffer, Error *err) {
    fprintf(self->peer.input, "get %s %" PRIu64 "\n", buffer->name, buffer->bytes);
    return reply(self, err) != NULL;
}

static bool read_output(Runner *runner, uint32_t buffer, void *into, Error *err) {
    PeerRunner *self = (PeerRunner *)runner;
    const SceneBuffer *wanted = &runner->scene->buffers[buffer];
    return ask_for(self, wanted, err) &&
           (fread(into, wanted->bytes, 1, self->peer.output) == 1 || stopped(self, err));
}

static bool intact(Runner *runner, uint32_t buffer, uint32_t frame, bool *same, Error *err) {
    PeerRunner *self = (PeerRunner *)runner;
    const SceneBuffer *wanted = &runner->scene->buffers[buffer];
    const char *original = scene_data(runner->scene, buffer, frame);
    *same = true;
    if (wanted->dynamic_only)
        return true;
    char *piece = allocate(PIECE_BYTES, 1);
    bool ok = ask_for(self, wanted, err);
    for (uint64_t at = 0; ok && at < wanted->bytes; at += PIECE_BYTES) {
        size_t size = MIN(wanted->bytes - at, PIECE_BYTES);
        ok = fread(piece, size, 1, self->peer.output) == 1 || stopped(self, err);
        *same = *same && memcmp(piece, original + at, size) == 0;
    }
    free(piece);
    return ok;
}

static bool sample(Runner *runner, Batch batch, double *us, Error *err) {
    PeerRunner *self = (PeerRunner *)runner;
    fprintf(self->peer.input, "sample %u %s\n", batch.count, batch.cold ? "cold" : "hot");
    const char *times = reply(self, err);
    for (uint32_t i = 0; times && i < batch.count; i++) {
        char *end;
        us[i] = strtod(times, &end);
        if (end == times || !(us[i] > 0 && us[i] < 1e12))
            return FAIL(err, ERROR_FAILED, "%s did not send %u positive times",
                        path_name(self->program), batch.count);
        times = end;
    }
    return times != NULL;
}

static void destroy(Runner *runner) {
    PeerRunner *self = (PeerRunner *)runner;
    piped_finish(&self->peer);
    free(self->line);
    arena_free(&self->arena);
    free(self);
}

static const char *const *arguments_for(Arena *arena, const RunnerParams *params) {
    Texts arguments = {0};
    const char *name;
    json_t *value;
    LIST_ADD(arena, arguments, params->program);
    LIST_ADD(arena, arguments, params->scene->problem->name);
    json_object_foreach(params->scene->table, name, value)
        LIST_ADD(arena, arguments,
                 arena_format(arena, "%s=%s", name, json_scalar_text(arena, value)));
    LIST_EACH(setting, params->settings)
        LIST_ADD(arena, arguments, *setting);
    LIST_ADD(arena, arguments, NULL);
    return arguments.items;
}

static Runner *create_runner(Device *device, const RunnerParams *params, Error *err) {
    (void)device;
    const Scene *scene = params->scene;
    if (scene->frames > 1 || scene_is_host_timed(scene)) {
        error_set(err, ERROR_UNSUPPORTED, "a peer cannot run frames or transfers");
        return NULL;
    }
    PeerRunner *self = allocate(1, sizeof *self);
    self->program = params->program;
    self->base = (Runner){.scene = scene,
                          .on_device = true,
                          .poison = poison,
                          .load = load,
                          .run = run,
                          .read = read_output,
                          .intact = intact,
                          .sample = sample,
                          .destroy = destroy};
    Runner *runner = &self->base;
    const char *greeting = piped_start(&self->peer, arguments_for(&self->arena, params), false, err)
                               ? reply(self, err)
                               : NULL;
    if (greeting)
        runner->scratch_bytes = strtoull(greeting, NULL, 10);
    else
        runner_destroy(&runner);
    return runner;
}

Device *peer_device_open(void) {
    Device *device = allocate(1, sizeof *device);
    device->runner = create_runner;
    return device;
}
