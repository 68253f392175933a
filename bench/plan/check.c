/* Holds a plan against its shaders and a device's limits, before any device sees it. */
#include "plan/bundle.h"

#include "plan/browser.h"

#include <inttypes.h>

static bool check_interface(const Bundle *bundle, const Pass *pass, Error *err) {
    const Shader *shader = pass->shader;
    for (uint32_t i = 0; i < shader->binding_count; i++) {
        const ShaderBinding *wanted = &shader->bindings[i];
        const Binding *bound = pass_binding(pass, wanted);
        if (!bound)
            return FAIL(err, ERROR_FAILED,
                        "%s uses '%s' at group %u, binding %u, but bind puts no buffer there",
                        pass->source.path, wanted->name, wanted->set, wanted->binding);
        if (bound->range.size < MAX(wanted->least_bytes, 1))
            return FAIL(err, ERROR_FAILED,
                        "%s needs at least %" PRIu64 " bytes for '%s' at group %u, binding %u, but "
                        "bind gives it %" PRIu64 " bytes of '%s'",
                        pass->source.path, MAX(wanted->least_bytes, 1), wanted->name, wanted->set,
                        wanted->binding, bound->range.size,
                        bundle->buffers[bound->range.buffer].name);
    }
    if (shader->push_bytes > pass->push_words * sizeof(uint32_t))
        return FAIL(err, ERROR_FAILED,
                    "%s has %" PRIu64 " bytes of push constants, but push has %u words",
                    pass->source.path, shader->push_bytes, pass->push_words);
    return true;
}

static bool within(uint64_t need, uint64_t limit, const char *what, Error *err) {
    return need <= limit || FAIL(err, ERROR_UNSUPPORTED,
                                 "needs %" PRIu64 " %s; the limit is %" PRIu64, need, what, limit);
}

static bool bindings_fit(const Bundle *bundle, const Pass *pass, const Limits *limits, Error *err) {
    uint64_t uniforms = 0;
    for (uint32_t i = 0; i < pass->shader->binding_count; i++) {
        const ShaderBinding *wanted = &pass->shader->bindings[i];
        const Range *range = &pass_binding(pass, wanted)->range;
        const char *name = bundle->buffers[range->buffer].name;
        uniforms += wanted->uniform;
        if (!within(wanted->set + UINT64_C(1), limits->max_sets, "bind groups", err) ||
            !within(range->size,
                    wanted->uniform ? limits->max_uniform_bytes : limits->max_binding_bytes,
                    wanted->uniform ? "bytes in a uniform binding" : "bytes in one binding", err))
            return FAIL_IN(err, "'%s'", name);
        if (range->offset % limits->alignment)
            return FAIL(err, ERROR_UNSUPPORTED,
                        "'%s': offset %" PRIu64 " is not a multiple of %" PRIu64, name,
                        range->offset, limits->alignment);
    }
    return within(uniforms, limits->max_uniform_buffers, "uniform buffers", err) &&
           within(pass->shader->binding_count - uniforms, limits->max_storage_buffers,
                  "storage buffers", err);
}

static bool features_fit(const Pass *pass, uint64_t invocations, const Limits *limits, Error *err) {
    uint64_t missing = pass->shader->features & ~limits->features;
    if (missing) {
        Arena arena = {0};
        error_set(err, ERROR_UNSUPPORTED, "needs %s, which the device or its limits lack",
                  texts_join(&arena, feature_names(&arena, missing), ", "));
        arena_free(&arena);
        return false;
    }
    if (!limits->browser && pass->shader->spirv_version > limits->spirv_version)
        return FAIL(err, ERROR_UNSUPPORTED, "its SPIR-V 1.%u is newer than the device takes",
                    pass->shader->spirv_version >> 8 & 0xff);
    uint64_t size = pass->subgroup;
    if (!size)
        return true;
    if (size < limits->min_subgroup || size > limits->max_subgroup || (size & (size - 1)))
        return FAIL(err, ERROR_UNSUPPORTED,
                    "needs subgroups of %" PRIu64 "; the device offers %" PRIu64 " to %" PRIu64,
                    size, limits->min_subgroup, limits->max_subgroup);
    if (limits->browser && limits->min_subgroup != limits->max_subgroup)
        return FAIL(err, ERROR_UNSUPPORTED,
                    "needs subgroups of %" PRIu64 ", and WebGPU may take any size from %" PRIu64
                    " to %" PRIu64,
                    size, limits->min_subgroup, limits->max_subgroup);
    return within(divide_up(invocations, size), limits->max_subgroups, "subgroups in a workgroup",
                  err);
}

static bool pass_fits(const Bundle *bundle, const Pass *pass, const Limits *limits, Error *err) {
    const Shader *shader = pass->shader;
    const uint32_t *size = shader->workgroup;
    uint64_t invocations = (uint64_t)size[0] * size[1] * size[2];
    return within(invocations, limits->max_workgroup, "invocations in a workgroup", err) &&
           within(MAX(size[0], size[1]), limits->max_workgroup_x, "invocations along x or y",
                  err) &&
           within(size[2], limits->max_workgroup_z, "invocations along z", err) &&
           within(limits->browser && shader->wgsl ? shader->browser_shared_bytes
                                                  : shader->shared_bytes,
                  limits->max_shared_bytes, "bytes of shared memory", err) &&
           within(shader->push_bytes, limits->max_push_bytes, "bytes of push constants", err) &&
           within(pass->groups[0], limits->max_groups, "groups along x", err) &&
           within(MAX(pass->groups[1], pass->groups[2]), limits->max_groups_yz,
                  "groups along y or z", err) &&
           features_fit(pass, invocations, limits, err) && bindings_fit(bundle, pass, limits, err);
}

bool bundle_fits(const Bundle *bundle, const Limits *limits, Error *err) {
    for (const Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++)
        if (pass->kind == PASS_SHADER && !pass_fits(bundle, pass, limits, err))
            return FAIL_IN(err, "pass '%s'", pass->name);
    for (uint32_t i = 0; i < bundle->buffer_count; i++)
        if (!within(bundle->buffers[i].bytes, limits->max_buffer_bytes, "bytes in one buffer", err))
            return FAIL_IN(err, "'%s'", bundle->buffers[i].name);
    return true;
}

static bool compile_passes(Bundle *bundle, Compiler *compiler, Error *err) {
    bundle->features = bundle->shared_bytes = 0;
    for (Pass *pass = bundle->passes; pass < bundle->passes + bundle->pass_count; pass++) {
        if (pass->kind != PASS_SHADER)
            continue;
        pass->shader = compiler_get(compiler, &pass->source, err);
        if (!pass->shader || (pass->source.as_wgsl && !browser_bind_push(bundle, pass, err)) ||
            !check_interface(bundle, pass, err))
            return FAIL_IN(err, "pass '%s'", pass->name);
        bundle->features |= pass->shader->features;
        bundle->shared_bytes = MAX(bundle->shared_bytes, pass->shader->shared_bytes);
        bundle->languages |= 1U << pass->shader->language;
    }
    return true;
}

/* Translating takes time, so it comes after the checks that the original allows. */
static bool translate(Bundle *bundle, Compiler *compiler, const Limits *limits, Error *err) {
    for (uint32_t i = 0; i < bundle->pass_count; i++)
        bundle->passes[i].source.as_wgsl = true;
    if (compile_passes(bundle, compiler, err) && bundle_fits(bundle, limits, err) &&
        browser_allows(bundle, err))
        return true;
    err->kind = ERROR_UNSUPPORTED;
    return false;
}

bool bundle_compile(Bundle *bundle, Compiler *compiler, const Limits *limits, Error *err) {
    for (uint32_t i = 0; i < bundle->pass_count; i++)
        bundle->passes[i].source.checked = limits->checks_shaders;
    if (!compile_passes(bundle, compiler, err) || !bundle_fits(bundle, limits, err))
        return false;
    bool stays = limits->keeps_sources && bundle->languages != 1U << LANGUAGE_WGSL;
    return !limits->browser || stays || translate(bundle, compiler, limits, err);
}

bool bundle_runs_in_browser(const Bundle *bundle, Compiler *compiler, const Limits *limits,
                            Error *err) {
    Limits defaults = *limits;
    limits_narrow(&defaults, "webgpu", err);
    Bundle copy = bundle_copy(bundle);
    bool runs = bundle_fits(&copy, &defaults, err) && translate(&copy, compiler, &defaults, err);
    bundle_free(&copy);
    return runs;
}
