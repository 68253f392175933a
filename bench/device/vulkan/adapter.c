/* What each physical device offers. */
#include "device/vulkan/vulkan.h"

#include "base/json.h"

#include <string.h>

typedef struct {
    Adapter *adapter;
    VkExtensionProperties *offered;
    uint32_t offered_count;
    VkPhysicalDeviceIDProperties id;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceMaintenance3Properties allocations;
    VkPhysicalDeviceMaintenance4Properties buffers;
} Survey;

static bool enable(Survey *survey, const char *extension) {
    for (uint32_t i = 0; i < survey->offered_count; i++)
        if (strcmp(survey->offered[i].extensionName, extension) == 0) {
            survey->adapter->extensions[survey->adapter->extension_count++] = extension;
            return true;
        }
    return false;
}

static void chain(void **head, void *structure, VkStructureType type) {
    VkBaseOutStructure link = {type, *head};
    memcpy(structure, &link, sizeof link);
    *head = structure;
}

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static void survey_features(Survey *survey) {
    Adapter *adapter = survey->adapter;
    const struct {
        const char *extension;
        void *features;
        VkStructureType type;
    } optional[] = {
        {VK_KHR_8BIT_STORAGE_EXTENSION_NAME, &adapter->storage8, FEATURES(8BIT_STORAGE_FEATURES)},
        {VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, &adapter->small_types,
         FEATURES(SHADER_FLOAT16_INT8_FEATURES)},
        {VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME, &adapter->atomics64,
         FEATURES(SHADER_ATOMIC_INT64_FEATURES)},
        {VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME, &adapter->memory_model,
         FEATURES(VULKAN_MEMORY_MODEL_FEATURES)},
        {VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, &adapter->size_control,
         FEATURES(SUBGROUP_SIZE_CONTROL_FEATURES)},
        {VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME, &adapter->robustness,
         FEATURES(PIPELINE_ROBUSTNESS_FEATURES_EXT)},
        {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, &adapter->statistics,
         FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
        {VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME, &adapter->zeroing,
         FEATURES(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)},
        /* SPIR-V 1.6 gives a workgroup's size by LocalSizeId, which needs this. */
        {VK_KHR_MAINTENANCE_4_EXTENSION_NAME, &adapter->maintenance4,
         FEATURES(MAINTENANCE_4_FEATURES)},
        /* Required wherever it is offered, and events are among its features. */
        {VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME, &adapter->portability,
         FEATURES(PORTABILITY_SUBSET_FEATURES_KHR)},
    };
    adapter->features.sType = FEATURES(FEATURES_2);
    chain(&adapter->features.pNext, &adapter->storage16, FEATURES(16BIT_STORAGE_FEATURES));
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (enable(survey, optional[i].extension))
            chain(&adapter->features.pNext, optional[i].features, optional[i].type);
    vkGetPhysicalDeviceFeatures2(adapter->handle, &adapter->features);
    /* Enabled without its device scope, the memory model would forbid ordinary atomics. */
    if (!adapter->memory_model.vulkanMemoryModelDeviceScope)
        adapter->memory_model.vulkanMemoryModel = VK_FALSE;
    VkPhysicalDeviceFeatures core = adapter->features.features;
    adapter->features.features =
        (VkPhysicalDeviceFeatures){.robustBufferAccess = core.robustBufferAccess,
                                   .shaderInt16 = core.shaderInt16,
                                   .shaderInt64 = core.shaderInt64,
                                   .shaderFloat64 = core.shaderFloat64};
}

static void survey_properties(Survey *survey) {
    Adapter *adapter = survey->adapter;
    VkPhysicalDeviceProperties2 properties = {.sType = FEATURES(PROPERTIES_2)};
    chain(&properties.pNext, &survey->id, FEATURES(ID_PROPERTIES));
    chain(&properties.pNext, &survey->subgroups, FEATURES(SUBGROUP_PROPERTIES));
    if (adapter->size_control.subgroupSizeControl)
        chain(&properties.pNext, &survey->sizes, FEATURES(SUBGROUP_SIZE_CONTROL_PROPERTIES));
    if (enable(survey, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        chain(&properties.pNext, &survey->driver, FEATURES(DRIVER_PROPERTIES));
    chain(&properties.pNext, &survey->allocations, FEATURES(MAINTENANCE_3_PROPERTIES));
    survey->buffers.maxBufferSize = NO_LIMIT;
    if (adapter->maintenance4.maintenance4)
        chain(&properties.pNext, &survey->buffers, FEATURES(MAINTENANCE_4_PROPERTIES));
    vkGetPhysicalDeviceProperties2(adapter->handle, &properties);
    adapter->driver = survey->driver.driverID;
    adapter->largest_buffer = MIN(
        MIN(survey->buffers.maxBufferSize, survey->allocations.maxMemoryAllocationSize), NO_LIMIT);
    adapter->pins_subgroups =
        survey->sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
}

static uint64_t feature_bits(const Survey *survey) {
    const Adapter *adapter = survey->adapter;
    const VkPhysicalDeviceFeatures *core = &adapter->features.features;
    uint64_t bits = survey->subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT
                        ? survey->subgroups.supportedOperations & FEATURES_SUBGROUP
                        : 0;
    bits |= core->shaderInt16 ? FEATURE_INT16 : 0;
    bits |= core->shaderInt64 ? FEATURE_INT64 : 0;
    bits |= core->shaderFloat64 ? FEATURE_FLOAT64 : 0;
    bits |= adapter->storage16.storageBuffer16BitAccess ? FEATURE_STORAGE16 : 0;
    bits |= adapter->storage8.storageBuffer8BitAccess ? FEATURE_STORAGE8 : 0;
    bits |= adapter->small_types.shaderFloat16 ? FEATURE_FLOAT16 : 0;
    bits |= adapter->small_types.shaderInt8 ? FEATURE_INT8 : 0;
    bits |= adapter->atomics64.shaderBufferInt64Atomics ? FEATURE_INT64_ATOMICS : 0;
    bits |= adapter->memory_model.vulkanMemoryModel ? FEATURE_MEMORY_MODEL : 0;
    return bits;
}

static uint64_t newest_spirv(uint32_t api) {
    if (api >= VK_API_VERSION_1_3)
        return SPIRV_1(6);
    return api >= VK_API_VERSION_1_2 ? SPIRV_1(5) : SPIRV_1(3);
}

static Limits limits_of(const Survey *survey) {
    const Adapter *adapter = survey->adapter;
    const VkPhysicalDeviceLimits *vk = &adapter->properties.limits;
    uint32_t subgroup = survey->subgroups.subgroupSize;
    bool pins = adapter->pins_subgroups;
    return (Limits){
        .max_workgroup = vk->maxComputeWorkGroupInvocations,
        .max_workgroup_x = MIN(vk->maxComputeWorkGroupSize[0], vk->maxComputeWorkGroupSize[1]),
        .max_workgroup_z = vk->maxComputeWorkGroupSize[2],
        .max_groups = vk->maxComputeWorkGroupCount[0],
        .max_groups_yz = MIN(vk->maxComputeWorkGroupCount[1], vk->maxComputeWorkGroupCount[2]),
        .max_shared_bytes = vk->maxComputeSharedMemorySize,
        .max_binding_bytes = vk->maxStorageBufferRange,
        .max_buffer_bytes = adapter->largest_buffer,
        .max_uniform_bytes = vk->maxUniformBufferRange,
        .max_push_bytes = vk->maxPushConstantsSize,
        .max_storage_buffers = vk->maxPerStageDescriptorStorageBuffers,
        .max_uniform_buffers = vk->maxPerStageDescriptorUniformBuffers,
        .max_sets = MIN(vk->maxBoundDescriptorSets, MOST_SETS),
        .max_iterations = NO_LIMIT,
        .max_subgroups = pins ? survey->sizes.maxComputeWorkgroupSubgroups : NO_LIMIT,
        .alignment = MAX(vk->minStorageBufferOffsetAlignment, vk->minUniformBufferOffsetAlignment),
        .subgroup_size = subgroup,
        .min_subgroup = pins ? survey->sizes.minSubgroupSize : subgroup,
        .max_subgroup = pins ? survey->sizes.maxSubgroupSize : subgroup,
        .spirv_version = newest_spirv(adapter->properties.apiVersion),
        .features = feature_bits(survey),
        .cpu = adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
    };
}

static void choose_family(Arena *arena, Adapter *adapter) {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, NULL);
    VkQueueFamilyProperties *families = arena_allocate(arena, count, sizeof *families);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    for (uint32_t i = 0; i < count && !adapter->timestamp_bits; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            adapter->family = i;
            adapter->timestamp_bits = families[i].timestampValidBits;
        }
}

static void describe_details(Arena *arena, Adapter *adapter) {
    Survey survey = {.adapter = adapter};
    vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, &survey.offered_count, NULL);
    survey.offered = arena_allocate(arena, survey.offered_count, sizeof *survey.offered);
    vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, &survey.offered_count,
                                         survey.offered);
    survey_features(&survey);
    survey_properties(&survey);
    const char *uuid = "";
    for (unsigned i = 0; i < VK_UUID_SIZE; i++)
        uuid = arena_format(arena, "%s%02x", uuid, survey.id.deviceUUID[i]);
    Limits limits = limits_of(&survey);
    json_set_text(adapter->description, "uuid", uuid);
    json_object_set_new(adapter->description, "limits", limits_to_json(&limits));
    if (*survey.driver.driverInfo)
        json_set_text(
            adapter->description, "driver",
            arena_format(arena, "%s %s", survey.driver.driverName, survey.driver.driverInfo));
}

static void describe(Arena *arena, Adapter *adapter, uint32_t index) {
    static const char *const TYPES[] = {"other", "integrated", "discrete", "virtual", "cpu"};
    const VkPhysicalDeviceProperties *properties = &adapter->properties;
    vkGetPhysicalDeviceProperties(adapter->handle, &adapter->properties);
    vkGetPhysicalDeviceMemoryProperties(adapter->handle, &adapter->memory);
    choose_family(arena, adapter);
    uint64_t memory = 0;
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
        if (adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            memory = MAX(memory, adapter->memory.memoryHeaps[i].size);
    json_t *out = adapter->description = arena_json(arena, json_object());
    json_set_count(out, "index", index);
    json_set_text(out, "kind", "vulkan");
    json_set_text(out, "name", properties->deviceName);
    json_set_text(out, "type",
                  TYPES[properties->deviceType < COUNT_OF(TYPES) ? properties->deviceType : 0]);
    json_set_text(out, "driver", arena_format(arena, "version %#x", properties->driverVersion));
    json_set_count(out, "driver_version", properties->driverVersion);
    json_set_text(out, "api",
                  arena_format(arena, "%u.%u.%u", VK_API_VERSION_MAJOR(properties->apiVersion),
                               VK_API_VERSION_MINOR(properties->apiVersion),
                               VK_API_VERSION_PATCH(properties->apiVersion)));
    json_set_count(out, "memory_bytes", memory);
    json_set_number(out, "timestamp_period_ns", properties->limits.timestampPeriod);
    json_set_count(out, "timestamp_bits", adapter->timestamp_bits);
    if (properties->apiVersion < VK_API_VERSION_1_1)
        json_set_text(out, "unusable", "its driver is older than Vulkan 1.1");
    else if (!adapter->timestamp_bits)
        json_set_text(out, "unusable", "it has no compute queue with timestamps");
    else
        describe_details(arena, adapter);
}

Adapter *adapters_find(Arena *arena, const Instance *instance, uint32_t *count, Error *err) {
    enum { MOST_DEVICES = 64 };
    VkPhysicalDevice handles[MOST_DEVICES];
    *count = MOST_DEVICES;
    if (vkEnumeratePhysicalDevices(instance->handle, count, handles) < 0 || !*count) {
        error_set(err, ERROR_NO_DEVICE, "no Vulkan driver found a device");
        return NULL;
    }
    Adapter *adapters = arena_allocate(arena, *count, sizeof *adapters);
    for (uint32_t i = 0; i < *count; i++) {
        adapters[i].handle = handles[i];
        describe(arena, &adapters[i], i);
    }
    return adapters;
}

json_t *gpu_list(Error *err) {
    Arena arena = {0};
    Instance instance = {0};
    uint32_t count = 0;
    const Adapter *adapters =
        instance_open(&instance, false, err) ? adapters_find(&arena, &instance, &count, err) : NULL;
    json_t *list = adapters ? json_array() : NULL;
    for (uint32_t i = 0; adapters && i < count; i++)
        json_array_append(list, adapters[i].description);
    instance_close(&instance);
    arena_free(&arena);
    return list;
}
