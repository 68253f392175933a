/* What WebGPU refuses and Vulkan allows. The rules are the specification's on compatible usage
 * lists, on aliasing a writable resource and on copyBufferToBuffer. */
#include "plan/browser.h"

enum { BINDINGS_IN_GROUP = 1000 };

bool browser_bind_push(Bundle *bundle, Pass *pass, Error *err) {
    const Shader *shader = pass->shader;
    uint64_t bytes = divide_up(pass->push_words * sizeof(uint32_t), CONSTANT_STEP) * CONSTANT_STEP;
    if (shader->language == LANGUAGE_WGSL)
        return true;
    pass->push_words = 0;
    if (!bytes || !shader_binding(shader, 0, shader->push_binding))
        return true;
    if (bundle->buffer_count == BUNDLE_MOST_BUFFERS)
        return FAIL(err, ERROR_UNSUPPORTED, "past the limit of %d buffers", BUNDLE_MOST_BUFFERS);
    /* It comes first, and so hides any buffer that the plan put there and the shader ignores. */
    Binding *bindings = arena_allocate(&bundle->arena, pass->binding_count + 1, sizeof *bindings);
    bindings[0] = (Binding){0, shader->push_binding, {bundle->buffer_count, 0, bytes}};
    for (uint32_t i = 0; i < pass->binding_count; i++)
        bindings[i + 1] = pass->bindings[i];
    pass->bindings = bindings;
    pass->binding_count++;
    bundle->buffers[bundle->buffer_count++] =
        (BundleBuffer){.name = arena_format(&bundle->arena, "push.%td", pass - bundle->passes + 1),
                       .role = ROLE_CONSTANT,
                       .bytes = bytes,
                       .words = pass->push};
    return true;
}

static bool overlap(const Range *a, const Range *b) {
    return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

/* A buffer that a dispatch writes may only be bound again as writable, in a range of its own. */
static bool written_alone(const Bundle *bundle, const Pass *pass, const ShaderBinding *written,
                          Error *err) {
    const Range *range = &pass_binding(pass, written)->range;
    const char *name = bundle->buffers[range->buffer].name;
    if (pass->is_indirect && pass->indirect.buffer == range->buffer)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "WebGPU cannot take the group counts from '%s' while '%s' may write to it",
                    name, written->name);
    for (uint32_t i = 0; i < pass->shader->binding_count; i++) {
        const ShaderBinding *other = &pass->shader->bindings[i];
        const Range *others = &pass_binding(pass, other)->range;
        if (other != written && others->buffer == range->buffer &&
            (!other->writable || overlap(range, others)))
            return FAIL(err, ERROR_UNSUPPORTED,
                        "WebGPU cannot bind '%s' as '%s' while '%s' may write to it", name,
                        other->name, written->name);
    }
    return true;
}

static bool pass_fits_browser(const Bundle *bundle, const Pass *pass, Error *err) {
    if (pass->kind == PASS_COPY && pass->from.buffer == pass->to.buffer)
        return FAIL(err, ERROR_UNSUPPORTED, "WebGPU cannot copy within one buffer, '%s'",
                    bundle->buffers[pass->to.buffer].name);
    if (pass->kind != PASS_SHADER)
        return true;
    if (pass->push_words)
        return FAIL(err, ERROR_UNSUPPORTED, "WebGPU has no push constants; use constants");
    if (pass->shader->browser_objection)
        return FAIL(err, ERROR_UNSUPPORTED, "%s", pass->shader->browser_objection);
    for (uint32_t i = 0; i < pass->shader->binding_count; i++) {
        const ShaderBinding *binding = &pass->shader->bindings[i];
        if (binding->binding >= BINDINGS_IN_GROUP)
            return FAIL(err, ERROR_UNSUPPORTED, "WebGPU's bindings end at %d",
                        BINDINGS_IN_GROUP - 1);
        if (binding->writable && !written_alone(bundle, pass, binding, err))
            return false;
    }
    return true;
}

bool browser_allows(const Bundle *bundle, Error *err) {
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++)
        if (!pass_fits_browser(bundle, pass, err))
            return FAIL_IN(err, "pass '%s'", pass->name);
    return true;
}
