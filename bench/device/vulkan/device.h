/* A Vulkan device behind the common function table, with the buffers that its runners share. */
#pragma once

#include "device/device.h"
#include "device/vulkan/gpu.h"

typedef struct {
    Device base;
    Gpu *gpu;
    /* Indexed as a bundle's buffers are, and kept from runner to runner. */
    GpuBuffer *buffers[BUNDLE_MOST_BUFFERS];
    GpuBuffer *decoys[BUNDLE_MOST_BUFFERS];
    const Scene *loaded;  /* whose inputs `buffers` hold */
    const Scene *variant; /* and `decoys` */
    double upload_us;
} VulkanDevice;

/* Where a small table lies decides which of the cache's slices its atomics queue on, and where a
 * large one lies decides what it pushes out of the cache. Either moves a time by up to 10%. So
 * outputs and scratch have several copies, which samples take in turn. Sets `copies` for each of
 * the bundle's buffers, and returns the number of placements. */
uint32_t vulkan_place(const VulkanDevice *device, const RunnerParams *params, Copies *copies);

/* Puts the scene's inputs on the device, unless they are there, and makes room for
 * the bundle's other buffers. */
bool vulkan_load(VulkanDevice *device, const Scene *scene, const Bundle *bundle,
                 const Copies *copies, Error *err);
/* Makes room in `slot` for a scratch or constant buffer, and writes a constant's words. */
bool vulkan_load_own(VulkanDevice *device, const BundleBuffer *buffer, Copies copies,
                     GpuBuffer **slot, Error *err);

/* Frees the shared buffers from index `first` on. */
void vulkan_release(VulkanDevice *device, uint32_t first);

Runner *vulkan_runner(Device *device, const RunnerParams *params, Error *err);
