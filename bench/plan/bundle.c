#include "plan/bundle.h"

#include <string.h>

const Binding *pass_binding(const Pass *pass, const ShaderBinding *wanted) {
    for (uint32_t i = 0; i < pass->binding_count; i++)
        if (pass->bindings[i].set == wanted->set && pass->bindings[i].binding == wanted->binding)
            return &pass->bindings[i];
    return NULL;
}

uint64_t bundle_bytes(const Bundle *bundle, BufferRole role) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < bundle->buffer_count; i++)
        if (bundle->buffers[i].role == role)
            bytes += bundle->buffers[i].bytes;
    return bytes;
}

const char *bundle_language(const Bundle *bundle) {
    unsigned languages = bundle->languages;
    if (languages & (languages - 1))
        return "mixed";
    return languages ? language_name((Language)__builtin_ctz(languages)) : "";
}

Bundle bundle_copy(const Bundle *bundle) {
    Bundle copy = *bundle;
    copy.arena = (Arena){0};
    copy.buffers =
        arena_allocate(&copy.arena, copy.buffer_count + copy.pass_count, sizeof *copy.buffers);
    copy.passes = arena_allocate(&copy.arena, copy.pass_count, sizeof *copy.passes);
    memcpy(copy.buffers, bundle->buffers, copy.buffer_count * sizeof *copy.buffers);
    memcpy(copy.passes, bundle->passes, copy.pass_count * sizeof *copy.passes);
    return copy;
}

void bundle_free(Bundle *bundle) {
    arena_free(&bundle->arena);
    *bundle = (Bundle){0};
}
