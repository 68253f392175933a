#include "plan/limits.h"

#include "base/text.h"

#include <string.h>

#define SUBGROUP_OPS                                                                \
    (FEATURE_SUBGROUP_BASIC | FEATURE_SUBGROUP_VOTE | FEATURE_SUBGROUP_ARITHMETIC | \
     FEATURE_SUBGROUP_BALLOT | FEATURE_SUBGROUP_SHUFFLE)
#define PORTABLE_ALIGNMENT 256
#define FIELD(name) #name, offsetof(Limits, name)

/* The figures are WebGPU's default limits and Vulkan 1.1's required ones. 0 is not narrowed. */
static const struct {
    const char *name;
    size_t offset;
    uint64_t webgpu, vulkan_min;
} FIELDS[] = {
    {FIELD(max_workgroup), 256, 128},
    {FIELD(max_workgroup_x), 256, 128},
    {FIELD(max_workgroup_z), 64, 64},
    {FIELD(max_groups), 65535, 65535},
    {FIELD(max_groups_yz), 65535, 65535},
    {FIELD(max_shared_bytes), 16 * KIB, 16 * KIB},
    {FIELD(max_binding_bytes), 128 * MIB, 128 * MIB},
    {FIELD(max_buffer_bytes), 256 * MIB, GIB},
    {FIELD(max_uniform_bytes), 64 * KIB, 16 * KIB},
    {FIELD(max_push_bytes), 128, 128},
    {FIELD(max_storage_buffers), 8, 4},
    {FIELD(max_uniform_buffers), 12, 12},
    {FIELD(max_sets), 4, 4},
    {FIELD(max_iterations), NO_LIMIT, NO_LIMIT},
    {FIELD(max_subgroups), 0, 0},
    {FIELD(alignment), 0, 0},
    {FIELD(subgroup_size), 0, 0},
    {FIELD(min_subgroup), 0, 0},
    {FIELD(max_subgroup), 0, 0},
    {FIELD(spirv_version), 0, SPIRV_1(3)},
};

static const char *const FEATURE_NAMES[] = {
    "subgroup_basic",
    "subgroup_vote",
    "subgroup_arithmetic",
    "subgroup_ballot",
    "subgroup_shuffle",
    "subgroup_shuffle_relative",
    "subgroup_clustered",
    "subgroup_quad",
    "int16",
    "int64",
    "float64",
    "storage16",
    "float16",
    "int8",
    "storage8",
    "int64_atomics",
    "memory_model",
};

static uint64_t *field(const Limits *limits, size_t index) {
    return (uint64_t *)((char *)limits + FIELDS[index].offset);
}

static void narrow_to_set(Limits *limits, bool webgpu, uint64_t features) {
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        uint64_t most = webgpu ? FIELDS[i].webgpu : FIELDS[i].vulkan_min;
        if (most)
            *field(limits, i) = MIN(*field(limits, i), most);
    }
    limits->alignment = PORTABLE_ALIGNMENT;
    limits->browser |= webgpu;
    limits->features &= features;
}

static bool narrow_one(Arena *arena, Limits *limits, const char *item, Error *err) {
    if (strcmp(item, "webgpu") == 0)
        narrow_to_set(limits, true, 0);
    if (strcmp(item, "vulkan-min") == 0)
        narrow_to_set(limits, false, FEATURE_SUBGROUP_BASIC);
    if (strcmp(item, "webgpu-subgroups") == 0) {
        /* A browser cannot choose a size, so a Vulkan device stands in with its own alone. */
        if (!limits->browser)
            limits->min_subgroup = limits->max_subgroup = limits->subgroup_size;
        narrow_to_set(limits, true, FEATURES_SUBGROUP & ~(unsigned)FEATURE_SUBGROUP_CLUSTERED);
    }
    Texts known = texts_split(arena, "native webgpu webgpu-subgroups vulkan-min", ' ');
    if (texts_has(known, item))
        return true;
    for (size_t i = 0; i < COUNT_OF(FIELDS) && FIELDS[i].webgpu; i++) {
        const char *start = arena_format(arena, "%s=", FIELDS[i].name);
        LIST_ADD(arena, known, arena_format(arena, "%sN", start));
        if (strncmp(item, start, strlen(start)) != 0)
            continue;
        uint64_t most;
        if (!text_to_count(item + strlen(start), NO_LIMIT, &most, err))
            return FAIL_IN(err, "%s", FIELDS[i].name);
        if (most == 0)
            return FAIL(err, ERROR_USAGE, "%s must be at least 1", FIELDS[i].name);
        *field(limits, i) = MIN(*field(limits, i), most);
        return true;
    }
    return texts_unknown("limits", item, known, err);
}

bool limits_narrow(Limits *limits, const char *description, Error *err) {
    Arena arena = {0};
    Texts items = texts_split(&arena, description, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = narrow_one(&arena, limits, items.items[i], err);
    limits->max_groups_yz = MIN(limits->max_groups_yz, limits->max_groups);
    arena_free(&arena);
    return ok;
}

Limits limits_assumed(void) {
    return (Limits){
        .max_workgroup = 1024,
        .max_workgroup_x = 1024,
        .max_workgroup_z = 64,
        .max_groups = 65535,
        .max_groups_yz = 65535,
        .max_shared_bytes = 32 * KIB,
        .max_binding_bytes = 2 * GIB,
        .max_buffer_bytes = 2 * GIB,
        .max_uniform_bytes = 64 * KIB,
        .max_push_bytes = 128,
        .max_storage_buffers = 16,
        .max_uniform_buffers = 12,
        .max_sets = 8,
        .max_iterations = NO_LIMIT,
        .max_subgroups = 32,
        .alignment = PORTABLE_ALIGNMENT,
        .subgroup_size = 32,
        .min_subgroup = 32,
        .max_subgroup = 32,
        .spirv_version = SPIRV_1(6),
        .features = FEATURES_SUBGROUP,
    };
}

json_t *limits_to_json(const Limits *limits) {
    json_t *object = json_object(), *features = json_object();
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        json_set_count(object, FIELDS[i].name, *field(limits, i));
    for (size_t i = 0; i < COUNT_OF(FEATURE_NAMES); i++)
        json_set_flag(features, FEATURE_NAMES[i], limits->features >> i & 1);
    json_set_flag(object, "subgroup_ops", (limits->features & SUBGROUP_OPS) == SUBGROUP_OPS);
    json_set_flag(object, "cpu", limits->cpu);
    json_set_flag(object, "browser", limits->browser);
    if (limits->checks_shaders)
        json_set_flag(object, "checks_shaders", true);
    json_object_set_new(object, "features", features);
    return object;
}

Limits limits_from_json(const json_t *object) {
    Limits limits = {.cpu = json_is_true(json_object_get(object, "cpu")),
                     .browser = json_is_true(json_object_get(object, "browser")),
                     .checks_shaders = json_is_true(json_object_get(object, "checks_shaders"))};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        *field(&limits, i) = json_get_count(object, FIELDS[i].name);
    if (!limits.max_buffer_bytes)
        limits.max_buffer_bytes = NO_LIMIT;
    for (size_t i = 0; i < COUNT_OF(FEATURE_NAMES); i++)
        if (json_is_true(json_object_get(json_object_get(object, "features"), FEATURE_NAMES[i])))
            limits.features |= UINT64_C(1) << i;
    return limits;
}

Texts feature_names(Arena *arena, uint64_t features) {
    Texts names = {0};
    for (size_t i = 0; i < COUNT_OF(FEATURE_NAMES); i++)
        if (features >> i & 1)
            LIST_ADD(arena, names, FEATURE_NAMES[i]);
    return names;
}
