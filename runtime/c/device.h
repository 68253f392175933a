/* The caller's device: its functions, and whether a variant is right on it. */
#pragma once

#include "bundle.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TILESWEEP_FUNCTIONS(EACH)    \
    EACH(AllocateDescriptorSets)     \
    EACH(CmdBindDescriptorSets)      \
    EACH(CmdBindPipeline)            \
    EACH(CmdCopyBuffer)              \
    EACH(CmdDispatch)                \
    EACH(CmdDispatchIndirect)        \
    EACH(CmdFillBuffer)              \
    EACH(CmdPipelineBarrier)         \
    EACH(CmdPushConstants)           \
    EACH(CmdUpdateBuffer)            \
    EACH(CreateComputePipelines)     \
    EACH(CreateDescriptorPool)       \
    EACH(CreateDescriptorSetLayout)  \
    EACH(CreatePipelineLayout)       \
    EACH(CreateShaderModule)         \
    EACH(DestroyDescriptorPool)      \
    EACH(DestroyDescriptorSetLayout) \
    EACH(DestroyPipeline)            \
    EACH(DestroyPipelineLayout)      \
    EACH(DestroyShaderModule)        \
    EACH(UpdateDescriptorSets)
#define TILESWEEP_MEMBER(name) PFN_vk##name name;
#define TILESWEEP_LOAD(name) device->name = (PFN_vk##name)get(params->device, "vk" #name);
#define TILESWEEP_INSTANCE_FUNCTION(params, name) \
    ((PFN_vk##name)(params)->get_instance_proc_addr((params)->instance, "vk" #name))

typedef struct {
    tilesweep_params params;
    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes; /* zeros where it is not offered */
    TILESWEEP_FUNCTIONS(TILESWEEP_MEMBER)
} tilesweep_device;

/* Adds to the message, and returns false. */
#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
static bool
tilesweep_say(tilesweep_error *error, const char *format, ...) {
    if (!error)
        return false;
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
    return false;
}

static VkResult tilesweep_offers_sizes(const tilesweep_params *params, bool *offers) {
    PFN_vkEnumerateDeviceExtensionProperties list =
        TILESWEEP_INSTANCE_FUNCTION(params, EnumerateDeviceExtensionProperties);
    uint32_t count = 0;
    VkResult result = list(params->physical_device, NULL, &count, NULL);
    VkExtensionProperties *all = (VkExtensionProperties *)calloc(count + 1, sizeof *all);
    if (result == VK_SUCCESS)
        result =
            all ? list(params->physical_device, NULL, &count, all) : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        *offers |= strcmp(all[i].extensionName, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0;
    free(all);
    return result;
}

/* `device` starts zeroed. */
static VkResult tilesweep_open(tilesweep_device *device, const tilesweep_params *params,
                               tilesweep_error *error) {
    if (!params->get_instance_proc_addr || !params->instance || !params->physical_device ||
        !params->device) {
        tilesweep_say(error, "get_instance_proc_addr and the three handles are required");
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    device->params = *params;
    PFN_vkGetDeviceProcAddr get = TILESWEEP_INSTANCE_FUNCTION(params, GetDeviceProcAddr);
    TILESWEEP_FUNCTIONS(TILESWEEP_LOAD)

    VkPhysicalDeviceProperties *core = &device->properties.properties;
    TILESWEEP_INSTANCE_FUNCTION(params, GetPhysicalDeviceProperties)(params->physical_device, core);
    PFN_vkGetPhysicalDeviceProperties2 query =
        TILESWEEP_INSTANCE_FUNCTION(params, GetPhysicalDeviceProperties2);
    if (!query || core->apiVersion < VK_API_VERSION_1_1) {
        tilesweep_say(error, "the instance and the device must have Vulkan 1.1");
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    }
    if (device->params.api_version < VK_API_VERSION_1_1)
        device->params.api_version = VK_API_VERSION_1_1;
    if (device->params.api_version > core->apiVersion)
        device->params.api_version = core->apiVersion;

    bool has_sizes = device->params.api_version >= VK_MAKE_API_VERSION(0, 1, 3, 0);
    VkResult result = tilesweep_offers_sizes(params, &has_sizes);
    if (result != VK_SUCCESS) {
        tilesweep_say(error, "cannot list the device's extensions");
        return result;
    }
    device->properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    device->properties.pNext = &device->subgroups;
    device->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    device->subgroups.pNext = has_sizes ? &device->sizes : NULL;
    device->sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT;
    query(params->physical_device, &device->properties);
    return VK_SUCCESS;
}

static VkDeviceSize tilesweep_alignment(const tilesweep_device *device, VkDescriptorType type) {
    const VkPhysicalDeviceLimits *limits = &device->properties.properties.limits;
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ? limits->minUniformBufferOffsetAlignment
                                                     : limits->minStorageBufferOffsetAlignment;
}

static bool tilesweep_could_pin(const tilesweep_device *device, const tilesweep_dispatch *pass) {
    const VkPhysicalDeviceSubgroupSizeControlPropertiesEXT *sizes = &device->sizes;
    uint64_t invocations = (uint64_t)pass->workgroup[0] * pass->workgroup[1] * pass->workgroup[2];
    return (sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
           pass->subgroup >= sizes->minSubgroupSize && pass->subgroup <= sizes->maxSubgroupSize &&
           invocations <= (uint64_t)sizes->maxComputeWorkgroupSubgroups * pass->subgroup;
}

static bool tilesweep_pins(const tilesweep_device *device, const tilesweep_dispatch *pass) {
    return (device->params.enabled & TILESWEEP_SIZE_CONTROL) && tilesweep_could_pin(device, pass);
}

/* A size that is not pinned counts only where the driver has no other to choose: some run
 * narrower subgroups than they report, and from SPIR-V 1.6 all may. */
static bool tilesweep_subgroup_fits(const tilesweep_device *device, const tilesweep_dispatch *pass,
                                    tilesweep_error *error) {
    const VkPhysicalDeviceSubgroupSizeControlPropertiesEXT *sizes = &device->sizes;
    bool chooses = (sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
                   pass->spirv.words[1] >= 0x10600;
    bool varies = chooses && sizes->minSubgroupSize != sizes->maxSubgroupSize;
    uint32_t usual = device->subgroups.subgroupSize;
    if (!pass->subgroup || tilesweep_pins(device, pass) || (!varies && usual == pass->subgroup))
        return true;
    if (tilesweep_could_pin(device, pass))
        return tilesweep_say(error, "needs TILESWEEP_SIZE_CONTROL, for subgroups of %u",
                             pass->subgroup);
    if (varies)
        return tilesweep_say(error, "needs subgroups of %u, and the device has %u to %u",
                             pass->subgroup, sizes->minSubgroupSize, sizes->maxSubgroupSize);
    return tilesweep_say(error, "needs subgroups of %u, and the device has %u", pass->subgroup,
                         usual);
}

static bool tilesweep_dispatch_fits(const tilesweep_device *device, const tilesweep_dispatch *pass,
                                    tilesweep_error *error) {
    for (uint32_t i = 0; i < pass->binding_count; i++) {
        VkDeviceSize alignment = tilesweep_alignment(device, pass->bindings[i].type);
        if (pass->bindings[i].range.offset % alignment)
            return tilesweep_say(error, "binds at offsets that are no multiple of %u",
                                 (unsigned)alignment);
    }
    return tilesweep_subgroup_fits(device, pass, error);
}

static bool tilesweep_fits(const tilesweep_device *device, const tilesweep_variant *variant,
                           tilesweep_error *error) {
    if (variant->api_version > device->params.api_version)
        return tilesweep_say(error, "needs an api_version of 1.%u",
                             VK_API_VERSION_MINOR(variant->api_version));
    if (variant->features & ~device->params.enabled)
        return tilesweep_say(error, "needs the features %#x in `enabled`",
                             variant->features & ~device->params.enabled);
    bool computes = device->subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT;
    VkFlags missing =
        variant->subgroup_operations & ~(computes ? device->subgroups.supportedOperations : 0);
    if (missing)
        return tilesweep_say(error, "needs the subgroup operations %#x", missing);
    for (uint32_t i = 0; i < variant->limit_count; i++) {
        const tilesweep_limit *limit = &variant->limits[i];
        uint32_t has;
        memcpy(&has, (const char *)&device->properties.properties.limits + limit->offset,
               sizeof has);
        if (has < limit->least)
            return tilesweep_say(error, "needs a %s of %llu, and the device has %u", limit->name,
                                 (unsigned long long)limit->least, has);
    }
    for (uint32_t i = 0; i < variant->pass_count; i++) {
        const tilesweep_dispatch *pass = variant->passes[i].dispatch;
        if (pass && !tilesweep_dispatch_fits(device, pass, error))
            return false;
    }
    return true;
}

static const tilesweep_variant *tilesweep_choose(const tilesweep_device *device,
                                                 tilesweep_error *error) {
    uint32_t count;
    const tilesweep_variant *variants = tilesweep_variants(&count);
    uint32_t largest = variants[count - 1].max_n;
    uint32_t wanted = device->params.max_n && largest ? device->params.max_n : largest;
    if (wanted > largest) {
        tilesweep_say(error, "max_n is %u, and this was exported for at most %u", wanted, largest);
        return NULL;
    }
    tilesweep_say(error, "no variant suits %s", device->properties.properties.deviceName);
    for (const tilesweep_variant *variant = variants; variant < variants + count; variant++) {
        if (variant->max_n < wanted)
            continue;
        tilesweep_say(error, "; %.*s ", (int)strcspn(variant->config, " "), variant->config);
        if (variant->fixed && variant->max_n != wanted)
            tilesweep_say(error, "takes exactly %u features", variant->max_n);
        else if (tilesweep_fits(device, variant, error))
            return variant;
    }
    return NULL;
}
