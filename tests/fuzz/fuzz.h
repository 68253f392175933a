/* What the fuzzers share. Besides crashes, each holds its parser to a few promises with REQUIRE. */
#pragma once

#include "base/text.h"
#include "platform/file.h"
#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                             \
    do {                                                               \
        if (!(condition)) {                                            \
            note("%s:%d: not so: %s", __FILE__, __LINE__, #condition); \
            abort();                                                   \
        }                                                              \
    } while (0)

typedef struct {
    const char *bytes;
    size_t size;
} Input;

/* The next byte, or 0 past the end. */
static inline uint8_t take_byte(Input *input) {
    if (!input->size)
        return 0;
    input->size--;
    return (uint8_t)*input->bytes++;
}

/* The text up to the next `separator`, or up to a NUL before that. */
static inline char *take_text(Arena *arena, Input *input, char separator) {
    const char *end = memchr(input->bytes, separator, input->size);
    size_t length = end ? (size_t)(end - input->bytes) : input->size;
    char *text = memcpy(arena_allocate(arena, length + 1, 1), input->bytes, length);
    input->bytes += length;
    input->size -= length;
    take_byte(input);
    return text;
}

/* For input files: a folder beside the fuzzer, in the build folder. */
static inline const char *fuzz_folder(Arena *arena) {
    Error err;
    const char *folder = arena_format(arena, "%s-files", system_executable(arena));
    REQUIRE(folder_create(folder, &err));
    return folder;
}

static inline void put_file(Arena *arena, const char *name, const void *bytes, size_t size) {
    Error err;
    const char *path = arena_format(arena, "%s/%s", fuzz_folder(arena), name);
    REQUIRE(folder_create(path_folder(arena, path), &err) && file_replace(path, bytes, size, &err));
}

static inline void put_text(Arena *arena, const char *name, const char *text) {
    put_file(arena, name, text, strlen(text));
}
