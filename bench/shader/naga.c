#include "shader/naga.h"

#include "base/hash.h"
#include "cache/cache.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/system.h"
#include "shader/frontend.h"
#include "shader/spirv.h"

static const char *find_naga(Arena *arena, Error *err) {
    const char *chosen = system_variable("TILESWEEP_NAGA");
    const char *naga = system_find_program(arena, chosen ? chosen : "naga");
    if (!naga && chosen)
        error_set(err, ERROR_UNSUPPORTED,
                  "WGSL needs naga, and TILESWEEP_NAGA names %s, which is not a program", chosen);
    else if (!naga)
        error_set(err, ERROR_UNSUPPORTED,
                  "WGSL needs naga, which is not beside tilesweep or on PATH. Get it with 'make "
                  "naga' in a checkout, or 'cargo install --locked naga-cli@30.0.1'");
    return naga;
}

bool naga_is_installed(Arena *arena) {
    return find_naga(arena, &(Error){0}) != NULL;
}

/* The key covers naga itself, its options and the input, and no path. */
static bool make_key(const char *naga, const NagaCall *call, uint64_t *key, Error *err) {
    Mapping program;
    if (!file_map(naga, &program, err))
        return false;
    *key = hash_bytes(hash_bytes(0, program.bytes, program.size), call->input, call->input_bytes);
    file_unmap(&program);
    LIST_EACH(option, call->options)
        *key = hash_text(*key, *option);
    return true;
}

static bool run(Arena *arena, const char *naga, const NagaCall *call, NagaAnswer *answer,
                Error *err) {
    const char *folder = system_temporary_folder(arena, err);
    if (!folder)
        return false;
    const char *input = arena_format(arena, "%s/shader.%s", folder, call->from);
    const char *output = arena_format(arena, "%s/shader.%s", folder, call->to);
    Texts command = {0};
    LIST_ADD(arena, command, naga);
    LIST_EACH(option, call->options)
        LIST_ADD(arena, command, *option);
    LIST_ADD(arena, command, input);
    LIST_ADD(arena, command, output);
    LIST_ADD(arena, command, NULL);
    int code = 0;
    char *report = file_replace(input, call->input, call->input_bytes, err)
                       ? process_capture(arena, command.items, true, &code, err)
                       : NULL;
    if (report && code != 0)
        naga_read_report(arena, report, answer);
    else if (report)
        answer->output = file_read(arena, output, SHADER_MOST_BYTES, &answer->bytes, err);
    folder_remove(folder);
    if (answer->output && strcmp(call->to, "spv") == 0 &&
        !spirv_has_header(answer->output, answer->bytes))
        return FAIL(err, ERROR_FAILED, "%s wrote no SPIR-V module", naga);
    return answer->output || answer->cause;
}

bool naga_run(Arena *arena, const NagaCall *call, NagaAnswer *answer, Error *err) {
    const char *naga = find_naga(arena, err);
    uint64_t key;
    if (!naga || !make_key(naga, call, &key, err))
        return false;
    *answer = (NagaAnswer){0};
    if ((answer->output = cache_load(arena, "naga", key, &answer->bytes)))
        return true;
    if (!run(arena, naga, call, answer, err))
        return false;
    if (answer->output)
        cache_store("naga", key, answer->output, answer->bytes);
    return true;
}
