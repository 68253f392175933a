#include "unit.h"

#include "platform/file.h"
#include "platform/system.h"

Arena arena;
Error err;
static const char *folder;

int clean_up(void **state) {
    (void)state;
    if (folder)
        folder_remove(folder);
    folder = NULL;
    err = (Error){0};
    arena_free(&arena);
    return 0;
}

const char *test_folder(void) {
    if (!folder)
        assert_ok(folder = system_temporary_folder(&arena, &err));
    return folder;
}

const char *test_file(const char *name, const char *text) {
    const char *path = arena_format(&arena, "%s/%s", test_folder(), name);
    assert_ok(file_replace(path, text, strlen(text), &err));
    return path;
}

json_t *parsed(const char *text) {
    char *json = arena_format(&arena, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = arena_json(&arena, json_loads(json, JSON_DECODE_ANY, NULL));
    assert_non_null(value);
    return value;
}

/* clang-format off */
#define SUITES(X) \
    X(base) X(text) X(axes) X(script) X(bundle) X(data) X(viewport) X(stats) X(ticks) X(clock) X(sampler) \
    X(table) X(folder) X(profile) X(proof) X(known)
/* clang-format on */
#define DECLARE(name) int suite_##name(void);
#define RUN(name) failed += suite_##name();

SUITES(DECLARE)

int main(void) {
    int failed = 0;
    SUITES(RUN)
    return failed != 0;
}
