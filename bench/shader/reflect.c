/* A shader's entry point, workgroup, bindings, shared memory and features, by SPIRV-Cross. */
#include "base/hash.h"
#include "shader/frontend.h"
#include "shader/spirv.h"

#include <string.h>

enum { WORD_BYTES = 4, BROWSER_PADDING = 16 };

static const struct {
    SpvCapability capability;
    uint64_t features;
} CAPABILITIES[] = {
    {SpvCapabilityMatrix, 0},
    {SpvCapabilityShader, 0},
    {SpvCapabilityGroupNonUniform, FEATURE_SUBGROUP_BASIC},
    {SpvCapabilityGroupNonUniformVote, FEATURE_SUBGROUP_VOTE},
    {SpvCapabilityGroupNonUniformArithmetic, FEATURE_SUBGROUP_ARITHMETIC},
    {SpvCapabilityGroupNonUniformBallot, FEATURE_SUBGROUP_BALLOT},
    {SpvCapabilityGroupNonUniformShuffle, FEATURE_SUBGROUP_SHUFFLE},
    {SpvCapabilityGroupNonUniformShuffleRelative, FEATURE_SUBGROUP_SHUFFLE_RELATIVE},
    {SpvCapabilityGroupNonUniformClustered, FEATURE_SUBGROUP_CLUSTERED},
    {SpvCapabilityGroupNonUniformQuad, FEATURE_SUBGROUP_QUAD},
    {SpvCapabilityInt16, FEATURE_INT16},
    {SpvCapabilityInt64, FEATURE_INT64},
    {SpvCapabilityFloat64, FEATURE_FLOAT64},
    {SpvCapabilityStorageBuffer16BitAccess, FEATURE_STORAGE16},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, FEATURE_STORAGE16},
    {SpvCapabilityFloat16, FEATURE_FLOAT16},
    {SpvCapabilityInt8, FEATURE_INT8},
    {SpvCapabilityStorageBuffer8BitAccess, FEATURE_STORAGE8},
    {SpvCapabilityInt64Atomics, FEATURE_INT64_ATOMICS},
    {SpvCapabilityVulkanMemoryModel, FEATURE_MEMORY_MODEL},
    {SpvCapabilityVulkanMemoryModelDeviceScope, FEATURE_MEMORY_MODEL},
};

static bool read_features(Shader *shader, spvc_compiler cross, Error *err) {
    const SpvCapability *declared;
    size_t count = 0;
    spvc_compiler_get_declared_capabilities(cross, &declared, &count);
    for (size_t i = 0; i < count; i++) {
        size_t known = 0;
        while (known < COUNT_OF(CAPABILITIES) && CAPABILITIES[known].capability != declared[i])
            known++;
        if (known == COUNT_OF(CAPABILITIES))
            return FAIL(err, ERROR_UNSUPPORTED,
                        "needs SPIR-V capability %s, which tilesweep does not enable",
                        spirv_capability_name(&shader->arena, declared[i]));
        shader->features |= CAPABILITIES[known].features;
    }
    return true;
}

static bool choose_entry(Shader *shader, spvc_compiler cross, const char *entry, Error *err) {
    const spvc_entry_point *points;
    size_t count = 0;
    Texts names = {0};
    spvc_compiler_get_entry_points(cross, &points, &count);
    for (size_t i = 0; i < count; i++)
        if (points[i].execution_model == SpvExecutionModelGLCompute)
            LIST_ADD(&shader->arena, names, points[i].name);
    if (!(entry = entry_choose(names, entry, err)))
        return false;
    shader->entry = arena_format(&shader->arena, "%s", entry);
    spvc_compiler_set_entry_point(cross, entry, SpvExecutionModelGLCompute);
    return true;
}

static uint32_t constant_value(spvc_compiler cross, spvc_constant_id id) {
    spvc_constant constant = spvc_compiler_get_constant_handle(cross, id);
    return constant ? spvc_constant_get_scalar_u32(constant, 0, 0) : 0;
}

static void read_workgroup(Shader *shader, spvc_compiler cross) {
    spvc_specialization_constant sizes[3] = {0};
    spvc_compiler_get_work_group_size_specialization_constants(cross, sizes, sizes + 1, sizes + 2);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t id = sizes[axis].id;
        if (!id)
            id = spvc_compiler_get_execution_mode_argument_by_index(
                cross, SpvExecutionModeLocalSizeId, axis);
        shader->workgroup[axis] = id ? constant_value(cross, id)
                                     : spvc_compiler_get_execution_mode_argument_by_index(
                                           cross, SpvExecutionModeLocalSize, axis);
    }
}

/* The size under std430 rules, which is how Vulkan bounds a shader's shared memory. */
static uint64_t type_bytes(spvc_compiler cross, spvc_type_id id, uint64_t *alignment) {
    spvc_type type = spvc_compiler_get_type_handle(cross, id);
    *alignment = 1;
    if (!type)
        return 0;
    uint64_t bytes = 0, lanes = spvc_type_get_vector_size(type);
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++) {
        uint64_t step, member = type_bytes(cross, spvc_type_get_member_type(type, i), &step);
        bytes = divide_up(bytes, step) * step + member;
        *alignment = MAX(*alignment, step);
    }
    if (spvc_type_get_basetype(type) != SPVC_BASETYPE_STRUCT) {
        uint64_t scalar = spvc_type_get_bit_width(type) / 8;
        *alignment = MAX(1, (scalar ? scalar : WORD_BYTES) * (lanes == 3 ? 4 : lanes));
        bytes = *alignment * spvc_type_get_columns(type);
    }
    bytes = divide_up(bytes, *alignment) * *alignment;
    for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(type); i++) {
        uint32_t length = spvc_type_get_array_dimension(type, i);
        bytes *=
            spvc_type_array_dimension_is_literal(type, i) ? length : constant_value(cross, length);
    }
    return bytes;
}

/* SPIRV-Cross does not list workgroup variables, so they are found in the instruction stream. */
static bool read_shared_bytes(Shader *shader, spvc_compiler cross, Error *err) {
    Arena arena = {0};
    const bool *used = spirv_used_ids(&arena, shader);
    bool known = true;
    SPIRV_EACH(at, shader->words, shader->bytes) {
        if (spirv_op(at) != SpvOpVariable || at[3] != SpvStorageClassWorkgroup || !used[at[2]])
            continue;
        uint64_t alignment, bytes = type_bytes(cross, at[1], &alignment);
        shader->shared_bytes = divide_up(shader->shared_bytes, alignment) * alignment + bytes;
        shader->browser_shared_bytes += divide_up(bytes, BROWSER_PADDING) * BROWSER_PADDING;
        known = known && bytes;
    }
    arena_free(&arena);
    return known ||
           FAIL(err, ERROR_FAILED,
                "a shared array's length comes from specialization constants in a way that "
                "tilesweep cannot follow");
}

/* 0 where the block does not end in an array of open length. */
static unsigned open_array_stride(spvc_compiler cross, spvc_type block) {
    unsigned last = spvc_type_get_num_member_types(block) - 1, stride = 0;
    spvc_type member = spvc_compiler_get_type_handle(cross, spvc_type_get_member_type(block, last));
    unsigned dimensions = spvc_type_get_num_array_dimensions(member);
    if (dimensions && spvc_type_get_array_dimension(member, dimensions - 1) == 0)
        spvc_compiler_type_struct_member_array_stride(cross, block, last, &stride);
    return stride;
}

/* Folds in each offset and stride under `block`. Structs leave no trace, since naga adds some. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a type is nested */
static uint64_t hash_layout(spvc_compiler cross, spvc_type block, uint64_t start, uint64_t hash) {
    for (unsigned i = 0; i < spvc_type_get_num_member_types(block); i++) {
        spvc_type type = spvc_compiler_get_type_handle(cross, spvc_type_get_member_type(block, i));
        spvc_type element = spvc_compiler_get_type_handle(cross, spvc_type_get_base_type_id(type));
        unsigned offset = 0, stride = 0;
        spvc_compiler_type_struct_member_offset(cross, block, i, &offset);
        if (spvc_type_get_num_array_dimensions(type)) {
            spvc_compiler_type_struct_member_array_stride(cross, block, i, &stride);
            hash = hash_word(hash, stride);
        }
        spvc_type_id id = spvc_type_get_base_type_id(block);
        stride = spvc_compiler_get_member_decoration(cross, id, i, SpvDecorationMatrixStride);
        stride += spvc_compiler_has_member_decoration(cross, id, i, SpvDecorationRowMajor);
        hash = spvc_type_get_basetype(type) == SPVC_BASETYPE_STRUCT
                   ? hash_layout(cross, element, start + offset, hash)
                   : hash_word(hash_word(hash, start + offset), stride);
    }
    return hash;
}

static bool is_writable(spvc_compiler cross, spvc_variable_id storage) {
    const SpvDecoration *decorations;
    size_t count = 0;
    spvc_compiler_get_buffer_block_decorations(cross, storage, &decorations, &count);
    for (size_t i = 0; i < count; i++)
        if (decorations[i] == SpvDecorationNonWritable)
            return false;
    return true;
}

static bool add_resource(Shader *shader, spvc_compiler cross, spvc_resource_type kind,
                         const spvc_reflected_resource *resource, Error *err) {
    const char *name = spvc_compiler_get_name(cross, resource->id);
    name = *name ? name : resource->name;
    bool uniform = kind == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER;
    bool push = kind == SPVC_RESOURCE_TYPE_PUSH_CONSTANT;
    spvc_type type = spvc_compiler_get_type_handle(cross, resource->type_id);
    if ((!uniform && !push && kind != SPVC_RESOURCE_TYPE_STORAGE_BUFFER) ||
        spvc_type_get_num_array_dimensions(type))
        return FAIL(err, ERROR_FAILED, "'%s' is not a single uniform or storage buffer", name);
    size_t bytes = 0;
    spvc_type block = spvc_compiler_get_type_handle(cross, resource->base_type_id);
    spvc_compiler_get_declared_struct_size(cross, block, &bytes);
    /* WebGPU wants room for one element of an open array, and naga's clamp counts on it. */
    if (shader->wgsl)
        bytes += open_array_stride(cross, block);
    if (push) {
        shader->push_bytes = bytes;
        shader->push_layout = hash_layout(cross, block, 0, 0);
        return true;
    }
    if (shader->binding_count == SHADER_MOST_BINDINGS)
        return FAIL(err, ERROR_FAILED, "past the limit of %d bindings", SHADER_MOST_BINDINGS);
    shader->bindings[shader->binding_count++] = (ShaderBinding){
        .name = arena_format(&shader->arena, "%s", name),
        .set = spvc_compiler_get_decoration(cross, resource->id, SpvDecorationDescriptorSet),
        .binding = spvc_compiler_get_decoration(cross, resource->id, SpvDecorationBinding),
        .uniform = uniform,
        .writable = !uniform && is_writable(cross, resource->id),
        .least_bytes = bytes,
        .layout = hash_layout(cross, block, 0, 0),
    };
    return true;
}

static bool read_resources(Shader *shader, spvc_compiler cross, Error *err) {
    static const spvc_resource_type KINDS[] = {
        SPVC_RESOURCE_TYPE_UNIFORM_BUFFER,   SPVC_RESOURCE_TYPE_STORAGE_BUFFER,
        SPVC_RESOURCE_TYPE_PUSH_CONSTANT,    SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
        SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,    SPVC_RESOURCE_TYPE_SEPARATE_IMAGE,
        SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS};
    spvc_set active;
    spvc_resources resources;
    if (spvc_compiler_get_active_interface_variables(cross, &active) != SPVC_SUCCESS ||
        spvc_compiler_create_shader_resources_for_active_variables(cross, &resources, active) !=
            SPVC_SUCCESS)
        return FAIL(err, ERROR_FAILED, "its bindings cannot be read");
    for (size_t k = 0; k < COUNT_OF(KINDS); k++) {
        const spvc_reflected_resource *list;
        size_t count = 0;
        spvc_resources_get_resource_list_for_type(resources, KINDS[k], &list, &count);
        for (size_t i = 0; i < count; i++)
            if (!add_resource(shader, cross, KINDS[k], &list[i], err))
                return false;
    }
    return true;
}

bool shader_reflect(Shader *shader, const char *entry, Error *err) {
    spvc_context context;
    spvc_compiler cross;
    bool ok = spirv_open(shader, SPVC_BACKEND_NONE, &context, &cross, err) &&
              choose_entry(shader, cross, entry, err) && read_features(shader, cross, err) &&
              read_resources(shader, cross, err) && read_shared_bytes(shader, cross, err);
    if (ok) {
        read_workgroup(shader, cross);
        shader->spirv_version = shader->words[1];
        shader->hash = hash_text(hash_bytes(0, shader->words, shader->bytes), shader->entry);
    }
    spvc_context_destroy(context);
    return ok && ((shader->workgroup[0] && shader->workgroup[1] && shader->workgroup[2]) ||
                  FAIL(err, ERROR_FAILED, "its workgroup has no invocations"));
}

const ShaderBinding *shader_binding(const Shader *shader, uint32_t set, uint32_t binding) {
    for (uint32_t i = 0; i < shader->binding_count; i++)
        if (shader->bindings[i].set == set && shader->bindings[i].binding == binding)
            return &shader->bindings[i];
    return NULL;
}
