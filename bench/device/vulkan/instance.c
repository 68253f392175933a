/* The Vulkan instance, validation, and the wording of Vulkan's errors. */
#include "device/vulkan/vulkan.h"

#include "platform/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAST_MATH "MVK_CONFIG_FAST_MATH_ENABLED"
#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"

/* The layer calls back on the calling thread, so a pipeline that is being built for a later row
 * cannot fail the current one. */
static _Thread_local unsigned complaints;

bool validation_passed(Error *err) {
    unsigned count = complaints;
    complaints = 0;
    return !count || FAIL(err, ERROR_FAILED, "the validation layer reported %u problems", count);
}

void vk_describe_failure(VkResult result, const char *call, const char *file, int line,
                         Error *err) {
    static const struct {
        VkResult result;
        ErrorKind kind;
        const char *text;
    } KNOWN[] = {
        {VK_ERROR_OUT_OF_DEVICE_MEMORY, ERROR_UNSUPPORTED, "out of device memory"},
        {VK_ERROR_OUT_OF_HOST_MEMORY, ERROR_UNSUPPORTED, "out of host memory"},
        {VK_ERROR_TOO_MANY_OBJECTS, ERROR_UNSUPPORTED, "too many objects for the driver"},
        {VK_ERROR_DEVICE_LOST, ERROR_LOST, "the device was lost"},
        {VK_ERROR_INCOMPATIBLE_DRIVER, ERROR_NO_DEVICE, "no Vulkan driver is installed"},
        {VK_ERROR_INITIALIZATION_FAILED, ERROR_FAILED, "the driver could not initialise it"},
    };
    error_set(err, ERROR_FAILED, "the driver refused");
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (KNOWN[i].result == result)
            error_set(err, KNOWN[i].kind, "%s", KNOWN[i].text);
    Error cause = *err;
    error_set(err, cause.kind, "%s (%.*s returned %d, %s:%d)", cause.text, (int)strcspn(call, "("),
              call, (int)result, file, line);
}

static VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                      VkDebugUtilsMessageTypeFlagsEXT type,
                                      const VkDebugUtilsMessengerCallbackDataEXT *data,
                                      void *context) {
    (void)severity;
    (void)type;
    (void)context;
    complaints++;
    note("Vulkan validation: %s", data->pMessage);
    return VK_FALSE;
}

static bool offers_extension(const char *name) {
    Arena arena = {0};
    uint32_t count = 0;
    bool found = false;
    vkEnumerateInstanceExtensionProperties(NULL, &count, NULL);
    VkExtensionProperties *offered = arena_allocate(&arena, count, sizeof *offered);
    vkEnumerateInstanceExtensionProperties(NULL, &count, offered);
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(offered[i].extensionName, name) == 0;
    arena_free(&arena);
    return found;
}

bool instance_open(Instance *instance, bool validate, Error *err) {
    /* By default MoltenVK compiles with Metal's fast math, which may reorder arithmetic that a
     * shader marks `precise`. Two passes could then put one point in different tiles. */
    if (!system_variable(FAST_MATH))
        system_set_variable(FAST_MATH, "0");
    if (volkInitialize() != VK_SUCCESS)
        return FAIL(err, ERROR_NO_DEVICE, "the Vulkan loader is not installed");
    if (volkGetInstanceVersion() < VK_API_VERSION_1_1)
        return FAIL(err, ERROR_NO_DEVICE, "the Vulkan loader is older than 1.1");
    const char *extensions[3];
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pApplicationName = "tilesweep",
                                                 .apiVersion = VK_API_VERSION_1_3},
        .ppEnabledExtensionNames = extensions,
        .ppEnabledLayerNames = &(const char *){VALIDATION_LAYER},
    };
    if (offers_extension(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) { /* or MoltenVK hides */
        extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    instance->has_labels = validate || offers_extension(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    if (instance->has_labels)
        extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkValidationFeatureEnableEXT races =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = &races};
    if (validate) {
        extensions[info.enabledExtensionCount++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
        info.enabledLayerCount = 1;
        info.pNext = &checks;
    }
    VkResult created = vkCreateInstance(&info, NULL, &instance->handle);
    if (created == VK_ERROR_LAYER_NOT_PRESENT)
        return FAIL(err, ERROR_USAGE,
                    "--validate needs " VALIDATION_LAYER
                    " (vulkan-validationlayers on Debian and Ubuntu)");
    if (created != VK_SUCCESS)
        return FAIL(err, ERROR_NO_DEVICE, "no Vulkan driver could be loaded");
    volkLoadInstance(instance->handle);
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message,
    };
    if (validate)
        VK_CHECK(vkCreateDebugUtilsMessengerEXT(instance->handle, &messenger, NULL,
                                                &instance->messenger));
    return true;
done:
    return false;
}

void instance_close(Instance *instance) {
    if (instance->messenger)
        vkDestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, NULL);
    if (instance->handle)
        vkDestroyInstance(instance->handle, NULL);
    instance->messenger = VK_NULL_HANDLE;
    instance->handle = VK_NULL_HANDLE;
}
