/* A Vulkan layer that makes a sound driver misbehave, for tests. Variables direct it:
 *
 *   FAULT       what goes wrong; faults.c lists the names
 *   FAULT_AT    N: only for the pass named "part N", or the shader that holds PART_MARK + N.
 *               Without it, everywhere
 *   FAULT_FLAG  a file that is created when the fault strikes
 *
 * The harness opens one instance and one device in a process, so nothing here is kept per handle.
 */
#pragma once

#include <vulkan/vulkan.h>

#define PART_MARK 0xfa170000U

/* This layer's version of a function, or `next` where it has none. */
PFN_vkVoidFunction faults_intercept(const char *name, PFN_vkVoidFunction next);
VkBool32 faults_device_is_gone(void);
